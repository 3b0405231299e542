//! The shader source against what its documentation lists.

/// With no comments, spaces or trailing commas.
fn squeezed(source: &str) -> String {
    let code: String =
        source.lines().filter_map(|line| line.split("//").next()).flat_map(str::split_whitespace).collect();
    code.replace(",)", ")").replace(",}", "}")
}

#[test]
fn the_shader_declares_all_that_its_documentation_lists() {
    let source = squeezed(&playgraph_wgpu::wgsl::batch(0));
    let lines = include_str!("../../src/wgsl/mod.rs").lines().filter_map(|line| line.strip_prefix("/// "));
    let is_declaration =
        |line: &&str| ["alias ", "struct ", "fn ", "override "].iter().any(|word| line.starts_with(word));
    let listed: Vec<_> = lines.filter(is_declaration).collect();
    assert_eq!(listed.len(), 20);
    for declaration in listed {
        assert!(source.contains(&squeezed(declaration)), "{declaration}");
    }
}
