//! Curves without joints, and channels that the host holds.

use playgraph::*;

use crate::common::probe::{Probe, character, loader};
use crate::common::{near, refused};

#[test]
fn a_graph_with_no_rig_animates_its_curves() {
    let text = r#"Graph(curves: {"glow": 0.5}, params: {"on": Bool(false)},
        clips: {"pulse": (seconds: 2, curves: {"glow": [(0, 0), (2, 4)]}, events: [(1.5, "peak")])},
        root: Select(by: "if(on, 1, 0)", fade: 1, inputs: [Rest, Loop("pulse")]))"#;
    let mut lamp = Character::new(&Loader::new().load_str(text, "lamp.ron").unwrap());
    let glow = lamp.rig().channel("glow").unwrap();
    lamp.run(1, 0.1);
    assert_eq!((lamp.joint_matrices().len(), lamp.float(glow)), (0, 0.5));
    lamp.set("on", true).unwrap();
    lamp.run(1, 0.5);
    near([lamp.float(glow)], [0.75], 1e-5);
    assert_eq!(lamp.run(1, 1.25), ["clip peak"]);
    near([lamp.float(glow)], [3.5], 1e-5);
    refused(loader(&[]).load_str(r#"Graph(root: Loop("a"))"#, "bare.ron"), &["bare.ron", "`rig`"]);
}

#[test]
fn a_held_channel_overrides_the_clips_until_it_is_released() {
    let mut face = character("root: Loop('smile')");
    let [smile, blink] = ["face.smile", "face.blink"].map(|name| face.rig().channel(name).unwrap());
    face.set_channel(smile, 0.25).and_then(|()| face.set_channel(blink, 0.5)).unwrap();
    face.run(2, 0.1);
    assert_eq!([face.float(smile), face.float(blink), face.curve(smile)], [0.25, 0.5, 1.0]);
    refused(face.set_channel(smile, f32::NAN), &["the channel's value"]);

    let (mut bytes, mut loaded) = (Vec::new(), face.clone());
    face.release_channel(smile).and_then(|()| face.save_state(StateForm::Full, &mut bytes)).unwrap();
    assert!(loaded.load_state(&bytes).unwrap().is_exact());
    loaded.run(1, 0.1);
    assert_eq!([loaded.float(smile), loaded.float(blink)], [1.0, 0.5]);
}
