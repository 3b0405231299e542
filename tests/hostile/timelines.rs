//! Timeline files with odd numbers or damage, and odd seeks and steps through them.

use playgraph::*;

use crate::dice::{Dice, Rng, campaign};
use crate::harness::{self, assert_finite};
use crate::{mutate, samples};

fn number(dice: &mut Rng) -> f64 {
    dice.mostly(30, &[0.0, 1e-6, 0.2, 0.5, 1.0, 3.0])
}

fn cue(dice: &mut Rng) -> String {
    let [at, fade, speed] = [(); 3].map(|()| number(dice));
    let (clip, start, looping) = (dice.pick(&["walk", "jump", "pose"]), dice.mostly(30, &[0.0]), dice.bool());
    format!("(at: {at:?}, clip: '{clip}', fade: {fade:?}, start: {start:?}, speed: {speed:?}, looping: {looping}),")
}

fn timeline(dice: &mut Rng) -> String {
    let cues = String::from_iter((0..dice.usize(1..12)).map(|_| cue(dice)));
    let [x, heading, event, closes, seconds, zoom] = [(); 6].map(|()| number(dice));
    let text = format!(
        "Timeline(tracks: {{
            'hero': (clips: 'graph.ron', position: ({x:?}, 0, 0), heading: {heading:?}, cues: [{cues}],
                events: [({event:?}, 'line', {{'id': 1}})], windows: [(0.1, {closes:?}, 'talking')]),
            'camera': (seconds: {seconds:?}, curves: {{'zoom': [(0, 1), (4, {zoom:?})]}}),
        }})"
    );
    text.replace('\'', "\"")
}

fn play(dice: &mut Rng, timeline: &Timeline) {
    let mut player = timeline.player().unwrap();
    for _ in 0..20 {
        let (before, seconds) = (player.seconds(), dice.mostly(6, &[0.0, 0.016, 0.3, 2.0]));
        if let Err(error) = if dice.one_in(3) { player.seek(seconds) } else { player.step(seconds) } {
            assert_eq!(player.seconds(), before, "after: {error}");
        }
        for track in timeline.tracks() {
            assert_finite(player.character(&track.name).unwrap());
            let (position, yaw) = player.place(&track.name).unwrap();
            assert!(position.is_finite() && yaw.is_finite());
        }
    }
}

#[test]
fn odd_and_damaged_timelines_play_or_are_refused() {
    campaign("timelines", 600, |dice| {
        let text = timeline(dice);
        let text = if dice.bool() { text } else { mutate::text(dice, &text) };
        let loader = samples::loader(&[("scene.ron", text.as_bytes()), ("graph.ron", samples::GRAPH.as_bytes())]);
        loader.limits(harness::limits()).load_timeline("scene.ron").inspect(|timeline| play(dice, timeline)).is_ok()
    });
}
