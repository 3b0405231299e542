//! BVH: a joint tree, then a row of numbers for each frame.

use std::borrow::Cow;

use glam::{Quat, Vec3};

use super::files::Files;
use crate::base::error::{Error, Place, Result};
use crate::base::limits;
use crate::clip::{RawClip, RawTrack, Target};
use crate::math::{Transform, quat};
use crate::model::Contents;
use crate::rig::{RawJoint, Rig};

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Position,
    Rotation,
    Scale,
}

/// What one number of a frame is.
#[derive(Clone, Copy)]
struct Column {
    joint: usize,
    kind: Kind,
    axis: usize,
}

/// `file` is for messages, and `clip` names the motion.
pub(super) fn parse(bytes: &[u8], files: &Files, file: &str, clip: &str) -> Result<Contents> {
    let text = decode(bytes);
    let mut words = Words { file, text: &text, start: 0, end: 0 };
    while !words.next().ok_or_else(|| Error::invalid("it has no HIERARCHY"))?.eq_ignore_ascii_case("hierarchy") {}
    let (joints, columns) = hierarchy(&mut words, files)?;
    let mut warnings = Vec::new();
    let clips = motion(&mut words, files, &joints, &columns, &mut warnings)?.map(|tracks| RawClip::new(clip, tracks));
    let (meshes, hidden_nodes) = Default::default();
    Ok(Contents { rig: Rig::new(joints, Vec::new())?, clips: Vec::from_iter(clips), meshes, hidden_nodes, warnings })
}

/// UTF-8, or else Latin-1.
fn decode(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| bytes.iter().map(|&byte| char::from(byte)).collect(), Cow::from)
}

/// Reads up to and including `MOTION`. An End Site becomes a joint that is not a bone.
fn hierarchy(words: &mut Words, files: &Files) -> Result<(Vec<RawJoint>, Vec<Column>)> {
    let (mut joints, mut columns, mut open) = (Vec::<RawJoint>::new(), Vec::new(), Vec::<usize>::new());
    let mut bones = 0;
    loop {
        files.limits.on_joints().check(joints.len(), "it has too many joints")?;
        joints.last().map_or(Ok(()), |joint| limits::check_name(&joint.name))?;
        let word = words.next().map(str::to_ascii_lowercase);
        match (word.as_deref(), open.last().copied()) {
            (Some("root"), parent @ None) | (Some("joint"), parent @ Some(_)) => {
                let joint = RawJoint::new(words.name()?, parent, Transform::IDENTITY);
                open.push(joints.len());
                joints.push(RawJoint { file_node: Some(bones), ..joint });
                bones += 1;
            }
            (Some("end" | "endsite"), Some(parent)) => {
                words.name()?;
                let joint = RawJoint::new(format!("{}_end", joints[parent].name), Some(parent), Transform::IDENTITY);
                open.push(joints.len());
                joints.push(RawJoint { is_bone: false, ..joint });
            }
            (Some("offset"), Some(joint)) => {
                joints[joint].rest.translation = Vec3::new(words.number()?, words.number()?, words.number()?);
            }
            (Some("channels"), Some(joint)) => {
                for _ in 0..words.count("the number of channels")? {
                    let (kind, axis) = words.read("a channel such as Xposition or Zrotation", channel)?;
                    files.spend(2 * size_of::<Column>())?;
                    columns.push(Column { joint, kind, axis });
                }
            }
            (Some("}"), Some(_)) => drop(open.pop()),
            (Some("motion") | None, None) if !joints.is_empty() => return Ok((joints, columns)),
            (_, Some(joint)) => {
                let name = &joints[joint].name;
                return Err(words.expected(&format!("OFFSET, CHANNELS, JOINT, End Site or the `}}` of `{name}`")));
            }
            (_, None) => return Err(words.expected(if joints.is_empty() { "ROOT" } else { "ROOT or MOTION" })),
        }
    }
}

fn channel(word: &str) -> Option<(Kind, usize)> {
    let word = word.to_ascii_lowercase();
    let (axis, kind) = word.split_at_checked(1)?;
    let kind = match kind {
        "position" => Kind::Position,
        "rotation" => Kind::Rotation,
        "scale" => Kind::Scale,
        _ => return None,
    };
    Some((kind, "xyz".find(axis)?))
}

/// None for a file that holds a skeleton alone.
fn motion(
    words: &mut Words,
    files: &Files,
    joints: &[RawJoint],
    columns: &[Column],
    warnings: &mut Vec<String>,
) -> Result<Option<Vec<RawTrack>>> {
    if words.clone().next().is_none() {
        return Ok(None);
    }
    words.keyword("Frames")?;
    let (stated, header) = (words.count("the number of frames")?, words.clone());
    words.keyword("Frame")?;
    words.keyword("Time")?;
    let usable = |seconds: &f64| (*seconds > 0.0 || stated <= 1) && *seconds >= 0.0;
    let step = words.read("a frame time above 0, in seconds", |word| number(word).filter(usable))?;
    if step > limits::STEP_SECONDS {
        return Err(
            words.fault(format!("the frame time is too large: it is in seconds, and at most {}", limits::STEP_SECONDS))
        );
    }
    // A number takes two characters at least.
    files.spend((words.text.len() - words.end).saturating_mul(2))?;
    let numbers = rows(words, columns.len())?;
    let frames = numbers.len().checked_div(columns.len()).unwrap_or(stated);
    if frames < stated.saturating_sub(1) {
        return Err(header.fault(format!("it promises {stated} frames and holds {frames}; is it cut short?")));
    } else if frames != stated {
        warnings.push(format!("it says that it has {stated} frames; all {frames} that it holds are used"));
    }
    if numbers.is_empty() {
        return Ok(None);
    }
    let mut tracks = Vec::new();
    let mut numbered: Vec<(usize, Column)> = columns.iter().copied().enumerate().collect();
    numbered.sort_by_key(|(_, column)| (column.joint, column.kind as u8));
    let groups = || numbered.chunk_by(|(_, a), (_, b)| (a.joint, a.kind) == (b.joint, b.kind));
    files.spend((frames * groups().count()).saturating_mul(size_of::<(f32, [f32; 4])>()))?;
    let are_relative = are_positions_relative(joints, columns, &numbers);
    if are_relative {
        warnings.push("its joints' position channels are near 0, so they are added to their offsets".to_owned());
    }
    for group in groups() {
        let Column { joint, kind, .. } = group[0].1;
        let keys = numbers.chunks(columns.len()).enumerate().map(|(frame, row)| {
            ((frame as f64 * step) as f32, group.iter().map(move |(index, column)| (column.axis, row[*index])))
        });
        let offset = joints[joint].rest.translation;
        let moved = |mut at: Vec3, (axis, to): (usize, f32)| {
            at[axis] = if are_relative { at[axis] + to } else { to };
            at
        };
        let turned = |so_far, (axis, degrees): (usize, f32)| {
            quat::mul(so_far, quat::from_axis_angle(Vec3::AXES[axis], (degrees % 720.0).to_radians()))
        };
        let scaled = |mut scale: [f32; 3], (axis, by): (usize, f32)| {
            scale[axis] = by;
            scale
        };
        tracks.push(match kind {
            Kind::Position => RawTrack::linear(
                Target::Translation(joint),
                keys.map(|(time, row)| (time, row.fold(offset, moved).to_array())),
            ),
            Kind::Rotation => RawTrack::linear(
                Target::Rotation(joint),
                keys.map(|(time, row)| (time, row.fold(Quat::IDENTITY, turned).to_array())),
            ),
            Kind::Scale => {
                RawTrack::linear(Target::Scale(joint), keys.map(|(time, row)| (time, row.fold([1.0; 3], scaled))))
            }
        });
    }
    Ok(Some(tracks))
}

/// Position channels hold a joint's whole local position. A few writers put its move from its offset there, which shows
/// below the root: read the usual way, most of their bones would have no length.
fn are_positions_relative(joints: &[RawJoint], columns: &[Column], first_frame: &[f32]) -> bool {
    let (mut from_zero, mut from_offset) = (0.0, 0.0);
    for (column, number) in columns.iter().zip(first_frame) {
        if column.kind == Kind::Position && joints[column.joint].parent.is_some() {
            from_zero += number.abs();
            from_offset += (number - joints[column.joint].rest.translation[column.axis]).abs();
        }
    }
    from_zero < 0.25 * from_offset
}

/// Every number to the end of the file. A frame may be wrapped over lines, but may not start inside one: that is how
/// a lost number shows, which would otherwise shift all later ones to the wrong joints.
fn rows(words: &mut Words, width: usize) -> Result<Vec<f32>> {
    let mut numbers = Vec::new();
    let mut frame_start = words.clone();
    // Decided by the second frame; some writers break lines anywhere, or nowhere.
    let mut frames_start_lines = true;
    loop {
        let previous_end = words.end;
        let Some(word) = words.next() else { break };
        if width == 0 {
            return Err(words.fault("there are numbers here, and no joint has CHANNELS".to_owned()));
        } else if numbers.len() % width == 0 {
            let starts_line = words.text[previous_end..words.start].contains(['\n', '\r']);
            if numbers.len() == width {
                frames_start_lines = starts_line;
            } else if !starts_line && frames_start_lines && !numbers.is_empty() {
                return Err(frame_start.fault(format!("this frame does not have {width} numbers, one a channel")));
            }
            frame_start = words.clone();
        }
        numbers.push(single(word).ok_or_else(|| words.expected("a number"))?);
    }
    match numbers.len().checked_rem(width) {
        Some(left @ 1..) => Err(frame_start.fault(format!("the last frame has {left} numbers; it needs {width}"))),
        _ => Ok(numbers),
    }
}

/// Spaces part the numbers, so a comma inside one can only be a decimal mark.
fn number(word: &str) -> Option<f64> {
    word.parse().or_else(|_| word.replacen(',', ".", 1).parse()).ok()
}

fn single(word: &str) -> Option<f32> {
    number(word).map(|number| number as f32).filter(|number| number.is_finite())
}

/// The text as words and braces. `start..end` is the word last read.
#[derive(Clone)]
struct Words<'a> {
    file: &'a str,
    text: &'a str,
    start: usize,
    end: usize,
}

impl<'a> Words<'a> {
    fn next(&mut self) -> Option<&'a str> {
        let is_gap = |c: char| c.is_whitespace() || matches!(c, ':' | '\0' | '\u{1a}' | '\u{feff}');
        let rest = self.text[self.end..].trim_start_matches(is_gap);
        let length = rest.find(|c| is_gap(c) || c == '{' || c == '}').map_or(rest.len(), |length| length.max(1));
        self.start = self.text.len() - rest.len();
        self.end = self.start + length;
        Some(&rest[..length]).filter(|word| !word.is_empty())
    }

    /// What comes before the next `{`, spaces and colons included.
    fn name(&mut self) -> Result<&'a str> {
        let rest = &self.text[self.end..];
        let name = rest.split_once('{').map(|(name, _)| name).filter(|name| !name.trim().contains(['\n', '\r']));
        let name = name.ok_or_else(|| self.fault("a name and then `{` must follow".to_owned()))?;
        self.end += name.len() + 1;
        Ok(name.trim())
    }

    fn read<T>(&mut self, what: &str, parse: impl FnOnce(&str) -> Option<T>) -> Result<T> {
        self.next().and_then(parse).ok_or_else(|| self.expected(what))
    }

    fn keyword(&mut self, keyword: &str) -> Result<()> {
        self.read(&format!("`{keyword}`"), |word| word.eq_ignore_ascii_case(keyword).then_some(()))
    }

    fn number(&mut self) -> Result<f32> {
        self.read("a number", single)
    }

    fn count(&mut self, what: &str) -> Result<usize> {
        self.read(what, |word| word.parse().ok())
    }

    fn expected(&self, what: &str) -> Error {
        self.fault(match self.text[self.start..self.end].chars().take(40).collect::<String>().as_str() {
            "" => format!("expected {what}, but the file ends"),
            found => format!("expected {what}, found `{found}`"),
        })
    }

    fn fault(&self, message: String) -> Error {
        let before = &self.text[..self.start];
        let line = before.matches(['\n', '\r']).count() - before.matches("\r\n").count() + 1;
        let column = before.chars().rev().take_while(|c| !matches!(c, '\n' | '\r')).count() + 1;
        Error::invalid(message).located(self.file, Some(Place { line, column }))
    }
}
