//! The materials of glTF and VRM.

use std::sync::Arc;

use base64::Engine;
use playgraph::glam::{Affine2, Vec2};
use playgraph_preview::{Alpha, Texture, Wrap};
use serde_json::Value;

use super::pictures::Pictures;
use super::{Material, PLAIN};

pub(super) fn materials(json: &Value, buffers: &[Vec<u8>], pictures: &mut Pictures) -> Vec<Material> {
    let all = json["materials"].as_array().into_iter().flatten();
    all.map(|material| Reader { json, buffers, pictures }.material(material)).collect()
}

struct Reader<'a, 'p> {
    json: &'a Value,
    buffers: &'a [Vec<u8>],
    pictures: &'a mut Pictures<'p>,
}

fn number(value: &Value) -> Option<f32> {
    value.as_f64().map(|number| number as f32).filter(|number| number.is_finite())
}

fn numbers<const N: usize>(value: &Value) -> Option<[f32; N]> {
    value.as_array()?.iter().map(number).collect::<Option<Vec<_>>>()?.try_into().ok()
}

fn index(value: &Value) -> Option<usize> {
    value.as_u64()?.try_into().ok()
}

impl Reader<'_, '_> {
    fn material(&mut self, material: &Value) -> Material {
        let (extensions, normal) = (&material["extensions"], &material["normalTexture"]);
        // Exporters of 2018 and before put the colour in this extension alone.
        let (color, base) = match extensions.get("KHR_materials_pbrSpecularGlossiness") {
            Some(old) => (numbers(&old["diffuseFactor"]), &old["diffuseTexture"]),
            None => (None, &material["pbrMetallicRoughness"]["baseColorTexture"]),
        };
        let transform = &(if base.is_null() { normal } else { base })["extensions"]["KHR_texture_transform"];
        Material {
            color,
            color_texture: self.texture(base),
            normal_texture: self.texture(normal),
            normal_scale: number(&normal["scale"]).unwrap_or(1.0),
            // The angle is anticlockwise in a picture whose y points down.
            to_texture: Affine2::from_scale_angle_translation(
                numbers(&transform["scale"]).map_or(Vec2::ONE, Vec2::from),
                -number(&transform["rotation"]).unwrap_or(0.0),
                numbers(&transform["offset"]).map_or(Vec2::ZERO, Vec2::from),
            ),
            alpha: match material["alphaMode"].as_str() {
                Some("MASK") => Alpha::Mask(number(&material["alphaCutoff"]).unwrap_or(0.5)),
                Some("BLEND") => Alpha::Blend,
                _ => Alpha::Opaque,
            },
            is_double_sided: material["doubleSided"] == true,
            is_unlit: extensions.get("KHR_materials_unlit").is_some(),
            ..PLAIN.clone()
        }
    }

    fn texture(&mut self, used: &Value) -> Option<Arc<Texture>> {
        let texture = &self.json["textures"][index(&used["index"])?];
        let sources =
            [texture].into_iter().chain(texture["extensions"].as_object().into_iter().flat_map(|all| all.values()));
        let source = sources.into_iter().find_map(|holder| index(&holder["source"]))?;
        let image = &self.json["images"][source];
        let file = image["uri"].as_str().filter(|uri| !uri.starts_with("data:"));
        let name = file.or(image["name"].as_str()).map_or_else(|| format!("images[{source}]"), str::to_owned);
        let set = index(&used["extensions"]["KHR_texture_transform"]["texCoord"]).or(index(&used["texCoord"]));
        if set.is_some_and(|set| set > 0) {
            self.pictures.warnings.insert(format!("left out texture `{name:.80}`: only TEXCOORD_0 is drawn"));
            return None;
        }
        let sampler = index(&texture["sampler"]).map_or(&Value::Null, |sampler| &self.json["samplers"][sampler]);
        let wraps = ["wrapS", "wrapT"].map(|axis| match sampler[axis].as_u64() {
            Some(33071) => Wrap::Clamp,
            Some(33648) => Wrap::Mirror,
            _ => Wrap::Repeat,
        });
        let (json, buffers) = (self.json, self.buffers);
        self.pictures.texture((source, &name), wraps, |pictures| match (file, image["uri"].as_str()) {
            (Some(file), _) => {
                let file = percent_encoding::percent_decode_str(file).decode_utf8_lossy();
                pictures.read_file(pictures.beside(&file).ok_or("its path is not relative to the model")?)
            }
            (None, Some(data)) => {
                let text = data.split_once(',').map_or("", |(_, text)| text);
                base64::prelude::BASE64_STANDARD.decode(text).map_err(|error| error.to_string())
            }
            (None, None) => view(json, buffers, &image["bufferView"]).ok_or_else(|| "its bytes are missing".into()),
        })
    }
}

fn view(json: &Value, buffers: &[Vec<u8>], reference: &Value) -> Option<Vec<u8>> {
    let view = &json["bufferViews"][index(reference)?];
    let rest = buffers.get(index(&view["buffer"])?)?.get(index(&view["byteOffset"]).unwrap_or(0)..)?;
    rest.get(..index(&view["byteLength"])?).map(<[u8]>::to_vec)
}
