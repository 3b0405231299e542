//! Pictures of squares, checked pixel by pixel.

use glam::{Mat4, Vec3, vec3};
use playgraph_preview::{Bounds, Camera, Ground, Image, Mesh, Scene};

const SQUARE: [Vec3; 4] = [vec3(-1.0, -1.0, 0.0), vec3(1.0, -1.0, 0.0), vec3(1.0, 1.0, 0.0), vec3(-1.0, 1.0, 0.0)];
const INDICES: [u32; 6] = [0, 1, 2, 0, 2, 3];
const RED: Vec3 = Vec3::X;
const BLUE: Vec3 = Vec3::Z;

fn square(color: Vec3, at: Vec3) -> Mesh<'static> {
    Mesh::new(&SQUARE, &INDICES, color).with_transform(Mat4::from_translation(at))
}

fn in_the_dark(meshes: Vec<Mesh>) -> Scene {
    Scene::new(meshes).with_ground(None).with_background(Vec3::ZERO).with_supersampling(1)
}

fn front() -> Camera {
    Camera::orthographic(Bounds::of(SQUARE), Vec3::Z)
}

fn pixel(image: &Image, x: u32, y: u32) -> [u8; 3] {
    image.pixels()[(y * image.width() + x) as usize]
}

fn count_red(image: &Image) -> usize {
    image.pixels().iter().filter(|[r, _, b]| r / 2 > *b).count()
}

#[test]
fn a_framed_square_fills_the_short_side_but_for_the_margin() {
    let scene = in_the_dark(vec![square(RED, Vec3::ZERO)]);
    for camera in [front(), Camera::perspective(scene.bounds(), Vec3::Z, 40.0)] {
        for (width, height) in [(104, 200), (200, 104)] {
            assert_eq!(count_red(&scene.render(&camera, width, height).unwrap()), 100 * 100);
        }
    }
}

#[test]
fn bands_of_a_large_picture_join_up() {
    let scene = in_the_dark(vec![square(RED, Vec3::ZERO)]).with_supersampling(8);
    assert_eq!(count_red(&scene.render(&front(), 312, 312).unwrap()), 300 * 300);
}

#[test]
fn x_is_right_and_y_is_up() {
    let image = in_the_dark(vec![square(RED, vec3(1.0, 1.0, 0.0))]).render(&front(), 2, 2).unwrap();
    assert_eq!(image.pixels().iter().map(|pixel| pixel[0] > 0).collect::<Vec<_>>(), [false, true, false, false]);
}

#[test]
fn the_nearer_mesh_wins_in_either_order() {
    let (near, far) = (square(RED, Vec3::Z), square(BLUE, Vec3::ZERO));
    for meshes in [vec![near, far], vec![far, near]] {
        assert_eq!(count_red(&in_the_dark(meshes).render(&front(), 8, 8).unwrap()), 64);
    }
}

#[test]
fn the_back_of_a_face_is_lit_like_its_front() {
    let scene = in_the_dark(vec![square(RED, Vec3::ZERO)]);
    let back = Camera::orthographic(scene.bounds(), Vec3::NEG_Z);
    assert_eq!(scene.render(&front(), 8, 8).unwrap(), scene.render(&back, 8, 8).unwrap());
}

#[test]
fn a_triangle_that_passes_the_camera_is_cut_not_dropped() {
    let floor = [vec3(-9.0, -1.0, -9.0), vec3(0.0, -1.0, 90.0), vec3(9.0, -1.0, -9.0)];
    let camera = Camera::perspective(Bounds::of(SQUARE), Vec3::Z, 60.0);
    let image = in_the_dark(vec![Mesh::new(&floor, &[0, 1, 2], RED)]).render(&camera, 16, 16).unwrap();
    assert!(pixel(&image, 8, 15)[0] > 100);
    assert_eq!(pixel(&image, 8, 0), [0; 3]);
}

#[test]
fn the_ground_takes_a_shadow_and_hides_what_is_under_it() {
    let camera = Camera::orthographic(Bounds { min: Vec3::splat(-3.0), max: Vec3::splat(3.0) }, vec3(0.0, 1.0, 0.2));
    let ground = Some(Ground::new().with_grid_spacing(0.0));
    let render = |meshes| in_the_dark(meshes).with_ground(ground).render(&camera, 32, 32).unwrap();
    let (empty, standing) = (render(vec![]), render(vec![square(RED, Vec3::Y)]));
    let shaded = |(with, without): (&[u8; 3], &[u8; 3])| with[2] > with[0] && with[2] < without[2];
    assert!(standing.pixels().iter().zip(empty.pixels()).any(shaded));
    assert_eq!(render(vec![square(RED, Vec3::Y * -1.5)]), empty);
}

#[test]
fn corners_that_are_not_finite_draw_nothing() {
    for bad in [f32::NAN, f32::INFINITY] {
        let positions = [Vec3::ZERO, Vec3::Y, Vec3::splat(bad)];
        let scene = Scene::new([Mesh::new(&positions, &[0, 1, 2], RED)]);
        assert_eq!(count_red(&scene.render(&Camera::perspective(scene.bounds(), Vec3::ONE, 30.0), 8, 8).unwrap()), 0);
    }
}

#[test]
fn malformed_meshes_and_sizes_are_errors() {
    let message = |mesh| in_the_dark(vec![mesh]).render(&front(), 4, 4).unwrap_err().to_string();
    assert_eq!(message(Mesh::new(&SQUARE, &[0, 1, 4], RED)), "mesh 0: index 4 is past the end of its 4 positions");
    assert!(message(Mesh::new(&SQUARE, &[0, 1], RED)).contains("whole triangles"));
    assert!(message(square(RED, Vec3::ZERO).with_normals(&[])).contains("0 normals for 4 positions"));
    for (width, height) in [(0, 4), (4, u32::MAX)] {
        let message = Scene::default().render(&front(), width, height).unwrap_err().to_string();
        assert_eq!(message, format!("cannot make a {width}x{height} picture; use 1 to 16384 pixels a side"));
    }
    assert!(Image::sheet(&[], 3).unwrap_err().to_string().contains("a 0x0 picture"));
}

#[test]
fn a_sheet_reads_across_then_down_and_survives_png() {
    let tile = |background| in_the_dark(vec![]).with_background(background).render(&front(), 3, 2).unwrap();
    let sheet = Image::sheet(&[tile(RED), tile(BLUE), tile(Vec3::splat(0.5))], 2).unwrap();
    assert_eq!((sheet.width(), sheet.height()), (6, 4));
    let cells = [(2, 1), (3, 0), (0, 2), (5, 3)].map(|(x, y)| pixel(&sheet, x, y));
    assert_eq!(cells, [[255, 0, 0], [0, 0, 255], [188; 3], [255; 3]]);

    let mut decoded = [0; 6 * 4 * 3];
    let mut reader = png::Decoder::new(std::io::Cursor::new(sheet.to_png().unwrap())).read_info().unwrap();
    reader.next_frame(&mut decoded).unwrap();
    assert_eq!(decoded, sheet.pixels().as_flattened());

    let missing = concat!(env!("CARGO_TARGET_TMPDIR"), "/missing/sheet.png");
    assert!(sheet.write_png(missing).unwrap_err().to_string().contains("missing/sheet.png"));
}
