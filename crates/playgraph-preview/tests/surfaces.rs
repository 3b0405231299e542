//! Textures, alpha and sides.

use playgraph_preview::glam::{Vec2, Vec3};
use playgraph_preview::{Alpha, Bounds, Camera, Mesh, Scene, Surface, Texture, Wrap};

const CORNERS: [Vec3; 4] = [Vec3::Y, Vec3::ZERO, Vec3::X, Vec3::new(1.0, 1.0, 0.0)];
const TEX_COORDS: [Vec2; 4] = [Vec2::ZERO, Vec2::Y, Vec2::ONE, Vec2::X];
const TRIANGLES: [u32; 6] = [0, 1, 2, 0, 2, 3];

fn card<'a>(color: Vec3, change: impl FnOnce(&mut Surface<'a>)) -> Mesh<'a> {
    let mut surface = Surface::default();
    (surface.tex_coords, surface.is_unlit) = (&TEX_COORDS, true);
    change(&mut surface);
    Mesh::new(&CORNERS, &TRIANGLES, color).with_surface(surface)
}

/// A pixel near each corner, in reading order, against black.
fn corners(meshes: &[Mesh], from: Vec3) -> [[u8; 3]; 4] {
    let scene = Scene::new(meshes.iter().copied()).with_ground(None).with_background(Vec3::ZERO);
    let image = scene.render(&Camera::orthographic(Bounds::of(CORNERS), from), 16, 16).unwrap();
    [2 * 16 + 2, 2 * 16 + 13, 13 * 16 + 2, 13 * 16 + 13].map(|at| image.pixels()[at])
}

#[test]
fn a_texture_is_upright_and_has_holes_where_it_is_masked() {
    let pixels = vec![[200, 0, 0, 255], [0, 100, 0, 255], [0, 0, 50, 255], [255, 255, 255, 0]];
    let texture = Texture::new(2, 2, pixels).unwrap().with_wraps([Wrap::Clamp; 2]);
    let masked = card(Vec3::ONE, |own| (own.color_texture, own.alpha) = (Some(&texture), Alpha::Mask(0.5)));
    assert_eq!(corners(&[masked], Vec3::Z), [[200, 0, 0], [0, 100, 0], [0, 0, 50], [0, 0, 0]]);
}

#[test]
fn a_single_sided_surface_is_not_seen_from_behind() {
    let red = [card(Vec3::ONE, |own| (own.is_double_sided, own.vertex_colors) = (false, &[[1.0, 0.0, 0.0, 1.0]; 4]))];
    assert_eq!([Vec3::Z, Vec3::NEG_Z].map(|from| corners(&red, from)[0]), [[255, 0, 0], [0, 0, 0]]);
}

#[test]
fn a_single_sided_floor_that_passes_the_camera_is_seen_from_above_only() {
    let floor = [Vec3::new(-9.0, 0.0, -9.0), Vec3::new(0.0, 0.0, 90.0), Vec3::new(9.0, 0.0, -9.0)];
    let mut surface = Surface::default();
    (surface.is_double_sided, surface.is_unlit) = (false, true);
    let nearest_pixel = |triangle: [u32; 3]| {
        let scene = Scene::new([Mesh::new(&floor, &triangle, Vec3::X).with_surface(surface)]);
        let camera = Camera::perspective(Bounds::of(CORNERS), Vec3::Z, 60.0);
        let image = scene.with_ground(None).with_background(Vec3::ZERO).render(&camera, 16, 16).unwrap();
        image.pixels()[15 * 16 + 8]
    };
    assert_eq!([[0, 1, 2], [2, 1, 0]].map(nearest_pixel), [[255, 0, 0], [0, 0, 0]]);
}

#[test]
fn clear_surfaces_are_mixed_from_back_to_front_in_any_order() {
    let clear = |color| card(color, |own| (own.alpha, own.opacity) = (Alpha::Blend, 0.5));
    let near = clear(Vec3::X).with_transform(playgraph_preview::glam::Mat4::from_translation(Vec3::Z * 0.1));
    // A half is 188 in sRGB, and a quarter 137.
    assert_eq!(
        [[near, clear(Vec3::Y)], [clear(Vec3::Y), near]].map(|meshes| corners(&meshes, Vec3::Z)[1]),
        [[188, 137, 0]; 2]
    );
}

#[test]
fn a_normal_texture_that_leans_toward_the_light_is_brighter() {
    let brightness = |[red, green]: [u8; 2]| {
        let texture = Texture::new(1, 1, vec![[red, green, 220, 255]]).unwrap();
        corners(&[card(Vec3::splat(0.5), |own| (own.normal_texture, own.is_unlit) = (Some(&texture), false))], Vec3::Z)
            [1][0]
    };
    // The light is above, and to the left.
    let [left, right, up, down] = [[40, 128], [216, 128], [128, 216], [128, 40]].map(brightness);
    assert!(left > right + 10 && up > down + 10, "{left} {right} {up} {down}");
}

#[test]
fn lists_that_do_not_fit_are_refused() {
    assert!(Texture::new(2, 2, vec![[0; 4]; 3]).is_err() && Texture::new(0, 0, Vec::new()).is_err());
    let scene = Scene::new([card(Vec3::ONE, |own| own.tex_coords = &TEX_COORDS[..3])]);
    let error = scene.render(&Camera::orthographic(scene.bounds(), Vec3::Z), 4, 4).unwrap_err();
    assert!(error.to_string().contains("3 texture coordinates for 4 positions"));
}
