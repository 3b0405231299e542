//! Cargo's features can only add. playgraph's users get RON, JSON and KTX2 with none, so leaving those out takes a package.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-cfg=bundles_only");
    println!(r#"cargo::rustc-check-cfg=cfg(feature, values("gltf", "fbx", "bvh"))"#);
}
