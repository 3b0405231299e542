//! Writes small glTF files.

use serde_json::{Value, json};

pub struct Gltf {
    pub json: Value,
    pub bin: Vec<u8>,
}

impl Gltf {
    pub fn new() -> Self {
        let json = json!({"asset": {"version": "2.0"}, "nodes": [], "accessors": [], "bufferViews": [], "animations": [], "meshes": []});
        Self { json, bin: Vec::new() }
    }

    pub fn push(&mut self, list: &str, item: Value) -> usize {
        push(&mut self.json[list], item)
    }

    pub fn node(&mut self, parent: Option<usize>, node: Value) -> usize {
        let index = self.push("nodes", node);
        if let Some(parent) = parent {
            push(&mut self.json["nodes"][parent]["children"], index.into());
        }
        index
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view =
            self.push("bufferViews", json!({"buffer": 0, "byteOffset": self.bin.len(), "byteLength": bytes.len()}));
        self.bin.extend(bytes);
        self.bin.resize(self.bin.len().next_multiple_of(4), 0);
        view
    }

    pub fn floats(&mut self, width: usize, numbers: &[f32]) -> usize {
        let view = self.view(&numbers.iter().flat_map(|number| number.to_le_bytes()).collect::<Vec<_>>());
        let kind = ["SCALAR", "VEC2", "VEC3", "VEC4"][width - 1];
        self.push(
            "accessors",
            json!({"bufferView": view, "componentType": 5126, "type": kind, "count": numbers.len() / width}),
        )
    }

    /// A node with a triangle that has these morph targets.
    pub fn face(&mut self, parent: Option<usize>, morphs: &[&str]) -> usize {
        let positions = self.floats(3, &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0]);
        let targets = vec![json!({"POSITION": positions}); morphs.len()];
        let primitive = json!({"attributes": {"POSITION": positions}, "targets": targets});
        let mesh = self.push("meshes", json!({"primitives": [primitive], "extras": {"targetNames": morphs}}));
        self.node(parent, json!({"name": "face", "mesh": mesh}))
    }

    /// Adds a channel to the clip of this name, and returns its sampler.
    pub fn channel(&mut self, clip: &str, node: usize, path: &str, times: &[f32], output: usize) -> &mut Value {
        let input = self.floats(1, times);
        let known = self.json["animations"].as_array().unwrap().iter().position(|known| known["name"] == clip);
        let index = known.unwrap_or_else(|| self.push("animations", json!({"name": clip})));
        let animation = &mut self.json["animations"][index];
        let sampler = push(&mut animation["samplers"], json!({"input": input, "output": output}));
        push(&mut animation["channels"], json!({"sampler": sampler, "target": {"node": node, "path": path}}));
        &mut animation["samplers"][sampler]
    }

    pub fn keys<const N: usize>(
        &mut self,
        clip: &str,
        node: usize,
        path: &str,
        keys: &[(f32, [f32; N])],
    ) -> &mut Value {
        let (times, values): (Vec<f32>, Vec<[f32; N]>) = keys.iter().copied().unzip();
        let output = self.floats(if path == "weights" { 1 } else { N }, values.as_flattened());
        self.channel(clip, node, path, &times, output)
    }

    /// The JSON alone, with its buffer at `uri`.
    pub fn text(&self, uri: &str) -> Vec<u8> {
        let mut json = self.json.clone();
        json["buffers"] = json!([{"byteLength": self.bin.len(), "uri": uri}]);
        json.to_string().into_bytes()
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut json = self.json.clone();
        json["buffers"] = json!([{"byteLength": self.bin.len()}]);
        container(&json, &self.bin)
    }
}

pub fn container(json: &Value, bin: &[u8]) -> Vec<u8> {
    let mut text = json.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let length = |bytes: usize| (bytes as u32).to_le_bytes();
    let total = length(28 + text.len() + bin.len());
    [b"glTF", &length(2)[..], &total, &length(text.len()), b"JSON", &text, &length(bin.len()), b"BIN\0", bin].concat()
}

fn push(list: &mut Value, item: Value) -> usize {
    if list.is_null() {
        *list = json!([]);
    }
    list.as_array_mut().unwrap().push(item);
    list.as_array().unwrap().len() - 1
}
