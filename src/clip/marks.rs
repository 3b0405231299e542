//! A clip's events, windows and markers, on its own clock: 0 is the start of its range.

use std::sync::Arc;

use super::{ClipSettings, EventData};
use crate::base::error::{Error, Result, check_range};
use crate::base::limits::{self, Limit};
use crate::math::{Fnv, INSTANT, count_leading};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Mark {
    pub time: f64,
    pub name: Arc<str>,
    pub data: EventData,
}

/// One whose `from` is after its `to` runs on through the clip's end and its start.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Window {
    pub from: f64,
    pub to: f64,
    pub name: Arc<str>,
    pub data: EventData,
}

impl Window {
    /// The edge that playback comes in by is inside, and the other is not.
    pub fn holds(&self, time: f64, backward: bool) -> bool {
        let (is_after, is_before) =
            if backward { (self.from < time, time <= self.to) } else { (self.from <= time, time < self.to) };
        if self.spans_seam() { is_after || is_before } else { is_after && is_before }
    }

    pub fn spans_seam(&self) -> bool {
        self.to < self.from
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Marks {
    /// In order of time, and as written where times are equal.
    pub events: Vec<Mark>,
    pub windows: Vec<Window>,
    /// The index of the window that a play repeats at first.
    pub repeat: Option<u8>,
    /// In order of time, before the clip's end.
    pub markers: Vec<Mark>,
    /// How many markers it takes for their names to repeat.
    pub cycle: usize,
    /// Every time above, and both ends, each once and in order. Empty if there is nothing above.
    pub stops: Vec<f64>,
    /// The most that it can report at one instant.
    pub most_at_once: usize,
    /// The time between the markers round a clock, by the number of stops before it. Empty if there are no markers.
    pub segment_lengths: Vec<f64>,
    /// A hash of its markers' names and phases; 0 if it has none. It is stored in saved state, as the next is.
    pub marker_hash: u32,
    /// A hash of all that a playback's state refers to: its length, stops, windows and markers.
    pub outline: u32,
}

impl Marks {
    /// What lies outside the range is left out.
    pub fn new(settings: &ClipSettings, start: f64, length: f64) -> Result<Self> {
        if settings.windows.len() > limits::WINDOWS_IN_A_CLIP {
            let (count, limit) = (settings.windows.len(), limits::WINDOWS_IN_A_CLIP);
            return Err(Error::limit(format!("it has {count} windows; the limit is {limit}")));
        }
        // A time written for the last key is off by that key's rounding.
        let slack = INSTANT.max((start + length) * f64::from(f32::EPSILON));
        let own = |what: &str, name: &str, time: f64| -> Result<f64> {
            check_range(&format!("the time of {what} `{name}`"), time, 0.0..=f64::INFINITY)?;
            Ok([0.0, length].into_iter().find(|end| (time - start - end).abs() <= slack).unwrap_or(time - start))
        };
        let inside = |what: &str, list: &mut dyn Iterator<Item = (f64, &String, EventData)>| {
            let own =
                list.map(|(time, name, data)| Ok(Mark { time: own(what, name, time)?, name: (**name).into(), data }));
            let mut own = own.collect::<Result<Vec<_>>>()?;
            own.retain(|mark| (0.0..=length).contains(&mark.time));
            Ok::<_, Error>(own)
        };
        let events =
            inside("event", &mut settings.events.iter().map(|(time, name, data)| (*time, name, data.clone())))?;
        let mut marks = Self { events, ..Self::default() };
        marks.events.sort_by(|a, b| a.time.total_cmp(&b.time));
        for (from, to, name, data) in &settings.windows {
            let [own_from, own_to] =
                [own("window", name, *from)?, own("window", name, *to)?].map(|time| time.clamp(0.0, length));
            if (to - from).abs() <= INSTANT {
                return Err(Error::invalid(format!("window `{name}` must end after it begins at {from} s")));
            }
            // A window through the seam may have nothing on one side of it, or nothing outside it.
            let (from, to) = match (to < from, length - own_from > INSTANT, own_to > INSTANT) {
                (true, true, false) => (own_from, length),
                (true, false, _) => (0.0, own_to),
                (true, true, true) if own_from - own_to <= INSTANT => (0.0, length),
                _ => (own_from, own_to),
            };
            let window = Window { from, to, name: (**name).into(), data: data.clone() };
            marks.windows.extend(((to - from).abs() > INSTANT).then_some(window));
        }
        marks.repeat = settings.repeat.as_deref().map(|name| marks.section(name)).transpose()?;
        if length > 0.0 {
            marks.set_markers(
                inside("marker", &mut settings.markers.iter().map(|(time, name)| (*time, name, EventData::new())))?,
                length,
            )?;
        }
        marks.merge_stops(length);
        let together = marks.events.chunk_by(|a, b| a.time == b.time).map(<[_]>::len);
        marks.most_at_once = together.max().unwrap_or(0) + marks.windows.len();
        if !marks.markers.is_empty() {
            let places = [(0.0, true)].into_iter().chain(marks.stops.iter().map(|&stop| (stop, false)));
            marks.segment_lengths = places.map(|(time, backward)| marks.segment(time, backward, length).2).collect();
            let add = |hash: Fnv, marker: &Mark| hash.text(&marker.name).number((marker.time / length).to_bits());
            marks.marker_hash = marks.markers.iter().fold(Fnv::START, add).fold().max(1);
        }
        let hash = Fnv::START.number(length.to_bits()).number(marks.marker_hash.into());
        let hash = marks.stops.iter().fold(hash, |hash, stop| hash.number(stop.to_bits()));
        marks.outline = marks.windows.iter().fold(hash, |hash, window| hash.text(&window.name)).fold();
        Ok(marks)
    }

    fn set_markers(&mut self, mut markers: Vec<Mark>, length: f64) -> Result<()> {
        // The end of a loop is its start.
        markers.iter_mut().filter(|marker| marker.time == length).for_each(|marker| marker.time = 0.0);
        markers.sort_by(|a, b| a.time.total_cmp(&b.time));
        markers.dedup_by(|a, b| a.time == b.time && a.name == b.name);
        if let Some([a, b]) = markers.windows(2).find(|pair| pair[1].time - pair[0].time <= INSTANT) {
            return Err(Error::invalid(format!("markers `{}` and `{}` are at the same point", a.name, b.name)));
        }
        let repeats = |&cycle: &usize| {
            markers.len().is_multiple_of(cycle) && markers.iter().zip(&markers[cycle..]).all(|(a, b)| a.name == b.name)
        };
        self.cycle = (1..=markers.len()).find(repeats).unwrap_or(0);
        self.markers = markers;
        Limit::ceiling(limits::MARKERS_IN_A_CYCLE).check(self.cycle, "too many markers pass before their names repeat")
    }

    /// Times within an instant of each other become one, so that clocks can compare them exactly.
    fn merge_stops(&mut self, length: f64) {
        let marks = self.events.iter_mut().chain(&mut self.markers).map(|mark| &mut mark.time);
        let edges = self.windows.iter_mut().flat_map(|window| [&mut window.from, &mut window.to]);
        let mut times: Vec<&mut f64> = marks.chain(edges).collect();
        if times.is_empty() {
            return;
        }
        times.sort_by(|a, b| a.total_cmp(b));
        let mut stops = vec![0.0];
        for time in times {
            match stops.last() {
                Some(&last) if *time - last <= INSTANT && *time != length => *time = last,
                _ => stops.push(*time),
            }
        }
        stops.push(length);
        stops.dedup();
        self.stops = stops;
    }

    /// The index of the first window of this name, for a play to repeat or jump to.
    pub fn section(&self, name: &str) -> Result<u8> {
        let place = self.windows.iter().position(|window| *window.name == *name);
        match place.ok_or_else(|| Error::not_found("window", name, self.windows.iter().map(|window| &*window.name)))? {
            place if self.windows[place].spans_seam() => {
                Err(Error::invalid(format!("window `{name}` spans the clip's end, and so cannot be a section")))
            }
            place => Ok(place as u8),
        }
    }

    /// The section here that has the name of one of `other`'s.
    pub fn section_like(&self, other: &Self, section: Option<u8>) -> Option<u8> {
        self.section(&other.windows.get(usize::from(section?))?.name).ok()
    }

    /// The events at exactly this time.
    pub fn events_at(&self, time: f64) -> &[Mark] {
        let later = &self.events[self.events.partition_point(|event| event.time < time)..];
        &later[..later.partition_point(|event| event.time == time)]
    }

    /// Which of `other`'s markers is this one's first, if both go through the same names in the same order.
    pub fn shift_to(&self, other: &Self) -> Option<usize> {
        let agrees = |shift: usize| {
            (0..self.cycle).all(|i| self.markers[i].name == other.markers[(i + shift) % self.cycle].name)
        };
        (0..self.cycle).find(|&shift| self.cycle == other.cycle && agrees(shift))
    }

    /// The marker that playback last passed at `time`, the clip time since then, and that from it to the next.
    #[inline]
    pub fn segment(&self, time: f64, backward: bool, length: f64) -> (usize, f64, f64) {
        let count = self.markers.len();
        let passed =
            count_leading(&self.markers, |marker| if backward { marker.time < time } else { marker.time <= time });
        let before = if passed == 0 { self.markers[count - 1].time - length } else { self.markers[passed - 1].time };
        let after = if passed == count { self.markers[0].time + length } else { self.markers[passed].time };
        if backward {
            (if passed == count { 0 } else { passed }, after - time, after - before)
        } else {
            (passed.checked_sub(1).unwrap_or(count - 1), time - before, after - before)
        }
    }
}
