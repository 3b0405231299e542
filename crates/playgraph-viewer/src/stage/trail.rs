//! The path of the root motion, as a ribbon that fades with age.

use playgraph::glam::{Vec3, Vec4};

use super::figure::Figure;
use crate::play::history::History;

/// Ten seconds.
const STEPS: usize = 600;
/// A dot every tenth of a second shows the pace.
const STEPS_A_DOT: u64 = 6;

/// Three corners for each triangle, with the opacity in `w`.
pub fn triangles<T>(history: &History<T>, figure: &Figure) -> Vec<Vec4> {
    let (origin, width) = (history.now().position.with_y((-figure.floor).into()), 0.004 * figure.size);
    let past = || history.past().take(STEPS);
    let mut corners = Vec::new();
    for (age, (later, earlier)) in past().zip(past().skip(1)).enumerate() {
        let (from, to) = ((earlier.position - origin).as_vec3(), (later.position - origin).as_vec3());
        let Some(along) = (to - from).try_normalize() else { continue };
        let side = along.cross(Vec3::Y).normalize_or(Vec3::X) * width;
        let opacity = 1.0 - age as f32 / STEPS as f32;
        let mut quad = |quad: [Vec3; 4]| corners.extend([0, 1, 2, 0, 2, 3].map(|at| quad[at].extend(opacity)));
        quad([from - side, from + side, to + side, to - side]);
        if later.step % STEPS_A_DOT == 0 {
            quad([side, along * width, -side, -along * width].map(|out| to + 3.5 * out));
        }
    }
    corners
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::play::input::Input;
    use crate::play::session::tests::{hero, run};

    #[test]
    fn a_roll_leaves_a_trail_as_long_as_itself_behind_the_character() {
        let mut session = hero();
        let figure = Figure::of_bones(session.def().rig()).unwrap();
        run(&mut session, 5);
        assert!(triangles(&session, &figure).is_empty());
        session.give(&Input::Fire("roll".into())).unwrap();
        run(&mut session, 120);
        let furthest = triangles(&session, &figure).iter().map(|corner| corner.z).fold(0.0, f32::min);
        assert!((furthest + 2.5).abs() < 0.05, "{furthest}");
    }
}
