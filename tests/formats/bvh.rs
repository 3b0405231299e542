//! BVH files as tools really write them.

use playgraph::*;

use crate::support::*;

const ARM: &str = "HIERARCHY
ROOT rig:Upper Arm
{
\tOFFSET 0 1 0
\tCHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
\tJOINT fore
\t{
\t\tOFFSET 1 0 0
\t\tCHANNELS 3 Yrotation Xrotation Zrotation
\t\tEnd Site
\t\t{
\t\t\tOFFSET 1 0 0
\t\t}
\t}
}
MOTION
Frames: 3
Frame Time: 0.5
0 1 0 0 0 0 0 0 0
0.5 1 0 45 0 0 0 0 0
1.5 1 0 90 0 0 90 0 90
";

fn tip(bytes: &[u8]) -> glam::Vec3 {
    let character = played(&Model::from_bytes(bytes).unwrap().clip("#0").unwrap(), 1.0);
    character.joint_matrices()[2].translation()
}

/// The forearm's Z turn comes first and points it along its parent's Y, which the parent's turn makes -X.
const TIP: [f32; 3] = [0.5, 2.0, 0.0];

#[test]
fn each_joint_turns_in_its_own_channel_order() {
    near(tip(ARM.as_bytes()), TIP, 1e-3);
    near(
        tip(ARM.replace("Yrotation Xrotation Zrotation", "Zrotation Xrotation Yrotation").as_bytes()),
        [1.5, 2.0, -1.0],
        1e-3,
    );
}

#[test]
fn position_channels_hold_the_whole_position_unless_they_are_plainly_moves() {
    let six = |position: &str| {
        let (head, frames) = ARM.split_once("0.5\n").unwrap();
        let frames = String::from_iter(frames.lines().map(|line| format!("{line} {position}\n")));
        format!("{head}0.5\n{frames}")
            .replace("3 Yrotation Xrotation Zrotation", "6 Yrotation Xrotation Zrotation Xposition Yposition Zposition")
    };
    near(tip(six("1 0 0").as_bytes()), TIP, 1e-3);
    near(tip(six("0 0 0").as_bytes()), [TIP[0], TIP[1] + 1.0, TIP[2]], 1e-3);
    assert_eq!(Model::from_bytes(six("0 0 0").as_bytes()).unwrap().warnings().len(), 1);
}

#[test]
fn names_keep_their_spaces_and_end_sites_are_not_bones() {
    let rig = Model::from_bytes(ARM.as_bytes()).unwrap().rig().clone();
    let joints: Vec<_> = rig.joints().map(|joint| (rig.joint_name(joint), rig.raw_joint(joint).is_bone)).collect();
    assert_eq!(joints, [("rig:Upper Arm", true), ("fore", true), ("fore_end", false)]);
}

#[test]
fn line_ends_spacing_case_and_encoding_change_nothing() {
    let texts = [
        ARM.replace('\n', "\r\n"),
        ARM.replace('\n', "\r"),
        ARM.replace('\n', " "),
        ARM.replace('\n', " \n\n").replace(' ', " \t"),
        ARM.replace("\n{", "{").replace("Frames: ", "Frames :").replace("Time: ", "Time:"),
        ARM.to_uppercase(),
        ARM.to_lowercase(),
        ARM.replace('.', ","),
        format!("\u{feff}{ARM}\u{1a}"),
    ];
    texts.iter().for_each(|text| near(tip(text.as_bytes()), TIP, 1e-3));
    let wide: Vec<u8> = format!("\u{feff}{ARM}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    near(tip(&wide), TIP, 1e-3);
}

#[test]
fn a_frame_count_that_is_off_by_one_is_a_warning() {
    for count in ["Frames: 2", "Frames: 4"] {
        let model = Model::from_bytes(ARM.replace("Frames: 3", count).as_bytes()).unwrap();
        assert_eq!((model.raw_clips()[0].seconds(), model.warnings().len()), (1.0, 1));
    }
}

#[test]
fn faults_are_refused_with_their_line() {
    let fault = |from, to, words| refused(Model::from_bytes(ARM.replace(from, to).as_bytes()), words);
    fault("Frames: 3", "Frames: 99999999999", &[":17:9:", "holds 3"]);
    fault("45", "NaN", &[":20:9:", "`NaN`"]);
    fault(" 45", "", &[":20:1:", "9 numbers"]);
    fault(" 0 90\n", "", &[":21:1:", "has 7"]);
    fault("3 Yrotation", "3 Wrotation", &[":9:14:", "`Wrotation`"]);
    fault("Time: 0.5", "Time: 0", &[":18:13:", "frame time"]);
    fault("Time: 0.5", "Time: 86400", &[":18:13:", "too large"]);
    fault("}\nMOTION", "MOTION", &[":15:1:", "`}` of `rig:Upper Arm`"]);
}

#[test]
fn a_model_can_be_scaled() {
    let model = Model::from_bytes(ARM.as_bytes()).unwrap().scaled(0.01).unwrap();
    near(at(&played(&model.clip("#0").unwrap(), 1.0), "fore_end"), [0.005, 0.02, 0.0], 1e-5);
    refused(model.scaled(0.0), &["`scale`"]);
    let (plain, large) = (mannequin(), mannequin().scaled(2.0).unwrap());
    let [plain, large] = [plain, large].map(|model| at(&played(&model.clip("roll").unwrap(), 0.7), "hand.L"));
    near(large, plain * 2.0, 1e-3);
}

#[test]
fn any_cut_or_changed_byte_gives_a_model_or_an_error() {
    let (mut loaded, mut failed) = (0, 0);
    for place in 0..ARM.len() {
        let changed =
            b"{}9- \n:e\xff".map(|byte| [&ARM.as_bytes()[..place], &[byte], &ARM.as_bytes()[place + 1..]].concat());
        for bytes in changed.iter().map(Vec::as_slice).chain([&ARM.as_bytes()[..place]]) {
            match Model::from_bytes(bytes).and_then(|model| model.clip("#0")) {
                Ok(clip) => {
                    loaded += usize::from(played(&clip, 0.7).joint_matrices().iter().all(JointMatrix::is_finite))
                }
                Err(_) => failed += 1,
            }
        }
    }
    assert_eq!(loaded + failed, 10 * ARM.len());
    assert!(loaded > 100 && failed > 100);
}
