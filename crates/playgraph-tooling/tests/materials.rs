//! Materials, from the files that hold them.

#[allow(dead_code, reason = "it is the library's, and this uses a part")]
#[path = "../../../tests/hostile/dice.rs"]
mod dice;
#[allow(dead_code, reason = "it is the library's, and this uses a part")]
#[path = "../../../tests/hostile/mutate.rs"]
mod mutate;

use std::fs;
use std::io::Cursor;
use std::path::Path;

use dice::{Dice, campaign};
use image::ImageFormat;
use playgraph::glam::Vec2;
use playgraph::{Loader, Model};
use playgraph_tooling::materials::{Alpha, Materials, Wrap, halved};
use serde_json::{Value, json};

fn read(path: &Path, text: &str) -> (Model, Materials) {
    fs::write(path, text).unwrap();
    let model = Model::load(path).unwrap();
    (model.clone(), Materials::of(&model, &Loader::new(), 8))
}

fn card(folder: &Path, change: impl FnOnce(&mut Value)) -> (Model, Materials) {
    let mut json = serde_json::from_str(include_str!("card.gltf")).unwrap();
    change(&mut json);
    read(&folder.join("card.gltf"), &json.to_string())
}

fn save_picture(path: &Path) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    image::RgbImage::from_pixel(2, 1, image::Rgb([9, 99, 199])).save(path).unwrap();
}

#[test]
fn a_gltf_material_has_its_texture_shrunk_and_its_vertex_colours() {
    let (model, materials) = card(tempfile::tempdir().unwrap().path(), |_| ());
    let (mesh, material) = (&model.meshes()[0], materials.of_mesh(&model.meshes()[0]));
    let texture = material.color_texture.as_ref().unwrap();
    assert_eq!((texture.size(), texture.pixels()[7], texture.wraps()), ([8, 8], [0, 255, 0, 255], [Wrap::Clamp; 2]));
    assert_eq!((material.alpha, material.is_double_sided, material.is_unlit), (Alpha::Mask(0.5), false, true));
    assert_eq!(material.vertex_colors_of(mesh), [[1.0, 0.75, 1.0, 1.0]; 6]);
}

#[test]
fn a_texture_is_listed_and_is_not_read_from_outside_a_loaders_folder() {
    let folder = tempfile::tempdir().unwrap();
    let inner = folder.path().join("in");
    fs::create_dir(&inner).unwrap();
    save_picture(&folder.path().join("skin.png"));
    let (model, free) = card(&inner, |json| json["images"][0]["uri"] = "../skin.png".into());
    assert!(free.warnings.is_empty() && free.files.contains(&inner.join("../skin.png")), "{free:?}");
    let confined = Materials::of(&model, &Loader::new().confine_to(&inner), 8);
    assert!(confined.of_mesh(&model.meshes()[0]).color_texture.is_none() && confined.warnings[0].contains("outside"));
}

#[test]
fn a_texture_transform_scales_turns_and_then_shifts() {
    let transform = json!({"KHR_texture_transform": {"scale": [2, 1], "rotation": std::f32::consts::FRAC_PI_2, "offset": [0.5, 0]}});
    let folder = tempfile::tempdir().unwrap();
    let (model, materials) = card(folder.path(), |json| {
        json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["extensions"] = transform
    });
    let moved = materials.of_mesh(&model.meshes()[0]).to_texture.transform_point2(Vec2::X);
    assert!(moved.abs_diff_eq(Vec2::new(0.5, -2.0), 1e-5), "{moved}");
}

#[test]
fn a_picture_that_cannot_be_had_is_named_and_left_out() {
    let folder = tempfile::tempdir().unwrap();
    save_picture(&folder.path().join("my skin.jpg"));
    fs::write(folder.path().join("cut.png"), b"\x89PNG\r\n\x1a\n").unwrap();
    let absolute = folder.path().join("my skin.jpg");
    for (uri, is_found) in [
        ("my%20skin.jpg", true),
        ("missing.png", false),
        ("cut.png", false),
        (".", false),
        (absolute.to_str().unwrap(), false),
    ] {
        let (model, materials) = card(folder.path(), |json| json["images"][0]["uri"] = uri.into());
        assert_eq!(materials.of_mesh(&model.meshes()[0]).color_texture.is_some(), is_found, "{uri}");
        assert_eq!(
            materials.warnings.iter().any(|own| own.contains("card.gltf") && own.contains(uri)),
            !is_found,
            "{uri}"
        );
    }
}

#[test]
fn a_picture_of_over_a_gigabyte_is_refused_by_its_header() {
    let folder = tempfile::tempdir().unwrap();
    // A grey TGA of 20,000 by 20,000 pixels.
    let header = [0, 0, 3, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0x20, 0x4e, 0x20, 0x4e, 8, 0];
    fs::write(folder.path().join("huge.tga"), header).unwrap();
    let (_, materials) = card(folder.path(), |json| json["images"][0]["uri"] = "huge.tga".into());
    assert!(materials.warnings[0].contains("20000x20000 pixels"), "{:?}", materials.warnings);
}

const FBX: &str = r#"; FBX 7.4.0 project file
FBXHeaderExtension: { FBXVersion: 7400 }
Objects: {
    Model: 1, "Model::card", "Mesh" { }
    Geometry: 2, "Geometry::card", "Mesh" {
        Vertices: *9 { a: 0,0,0,1,0,0,0,1,0 }
        PolygonVertexIndex: *3 { a: 0,1,-3 }
        LayerElementUV: 0 {
            MappingInformationType: "ByPolygonVertex"
            ReferenceInformationType: "Direct"
            UV: *6 { a: 0,0,1,0,0,1 }
        }
        LayerElementColor: 0 {
            MappingInformationType: "ByPolygonVertex"
            ReferenceInformationType: "Direct"
            Colors: *12 { a: 1,0,0,1,0,1,0,1,0,0,1,1 }
        }
    }
    Material: 3, "Material::skin", "" {
        ShadingModel: "lambert"
        Properties70: { P: "DiffuseColor", "Color", "", "A",0.5,0.25,0 }
    }
    Texture: 4, "Texture::skin", "" {
        FileName: "D:\art\Skin.tga"
        RelativeFilename: "..\..\art\Skin.tga"
    }
}
Connections: {
    C: "OO",1,0
    C: "OO",2,1
    C: "OO",3,1
    C: "OP",4,3, "DiffuseColor"
    C: "OP",4,3, "NormalMap"
    C: "OP",4,3, "TransparentColor"
}
"#;

#[test]
fn an_fbx_finds_its_texture_by_name_and_has_its_colour_until_then() {
    let folder = tempfile::tempdir().unwrap();
    let (model, materials) = read(&folder.path().join("card.fbx"), FBX);
    let mesh = &model.meshes()[0];
    assert_eq!(
        (materials.of_mesh(mesh).color_of(mesh), mesh.vertex_colors()[1]),
        (Some([0.5, 0.25, 0.0, 1.0]), [0.0, 1.0, 0.0, 1.0])
    );
    assert!(materials.warnings[0].contains("`Skin.tga`"), "{:?}", materials.warnings);

    save_picture(&folder.path().join("card.fbm/Skin.tga"));
    let materials = Materials::of(&model, &Loader::new(), 8);
    let material = materials.of_mesh(mesh);
    assert_eq!(material.color_texture.as_ref().unwrap().pixels(), [[9, 99, 199, 255]; 2]);
    assert_eq!(
        (material.color_of(mesh), material.alpha, material.normal_texture.is_some()),
        (Some([1.0; 4]), Alpha::Blend, true)
    );
}

/// Whether the model's first mesh has a texture, which is then of a size that can be drawn.
fn has_texture(model: &Model) -> bool {
    let (materials, mesh) = (Materials::of(model, &Loader::new(), 8), &model.meshes()[0]);
    let material = materials.of_mesh(mesh);
    assert_eq!(material.tex_coords_of(mesh).len(), mesh.tex_coords().len());
    let levels = Vec::from_iter(std::iter::successors(material.color_texture.as_deref().cloned(), halved));
    assert!(levels.len() <= 4 && levels.last().is_none_or(|last| last.size() == [1, 1]), "{levels:?}");
    !levels.is_empty()
}

#[test]
fn damaged_materials_are_drawn_or_left_plain() {
    let folder = tempfile::tempdir().unwrap();
    save_picture(&folder.path().join("Skin.tga"));
    // Materials are read from the file again, so a model that has loaded takes any damage to their reader.
    let ((gltf, _), (fbx, _)) = (card(folder.path(), |_| ()), read(&folder.path().join("card.fbx"), FBX));
    campaign("materials", 400, |dice| {
        let (model, mut bytes) = if dice.bool() {
            let mut json: Value = serde_json::from_str(include_str!("card.gltf")).unwrap();
            let transform = json!({"scale": [2, 1], "rotation": 1, "offset": [0.5, 0], "texCoord": 0});
            json["materials"][0]["normalTexture"] =
                json!({"index": 0, "scale": 2, "extensions": {"KHR_texture_transform": transform}});
            if dice.one_in(4) {
                json["images"][0] = json!({"bufferView": 0});
            }
            mutate::json(dice, &mut json);
            (&gltf, json.to_string().into_bytes())
        } else {
            (&fbx, mutate::text(dice, FBX).into_bytes())
        };
        if dice.one_in(10) {
            mutate::bytes(dice, &mut bytes);
        }
        fs::write(model.file(), bytes).unwrap();
        has_texture(model)
    });
}

#[test]
fn damaged_pictures_are_drawn_or_left_out() {
    let folder = tempfile::tempdir().unwrap();
    // TGA is the one format that is told by its name.
    let (model, _) = card(folder.path(), |json| json["images"][0]["uri"] = "skin.tga".into());
    let picture = image::RgbImage::from_fn(12, 9, |x, y| image::Rgb([20 * x as u8, 25 * y as u8, 7]));
    let formats = [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::WebP, ImageFormat::Tga, ImageFormat::Bmp];
    let files = formats.map(|format| {
        let mut file = Cursor::new(Vec::new());
        picture.write_to(&mut file, format).unwrap();
        file.into_inner()
    });
    campaign("pictures", 400, |dice| {
        let mut bytes = dice.pick(&files);
        mutate::bytes(dice, &mut bytes);
        fs::write(folder.path().join("skin.tga"), bytes).unwrap();
        has_texture(&model)
    });
}
