// Skinning arithmetic. It declares no bindings, so it fits any shader.

// An affine matrix is its three rows, as `playgraph::JointMatrix` stores them: `vec4(p, 1.0) * m` moves a point.
alias PgMatrix = mat3x4f;

// A point of a mesh. The tangent's w is the bitangent's sign.
struct PgSurface {
    position: vec3f,
    normal: vec3f,
    tangent: vec4f,
}

// `playgraph::DualQuaternion`, or a weighted sum of them.
struct PgDualQuaternion {
    real: vec4f,
    dual: vec4f,
    stretch: PgMatrix,
}

// A vector of length 0 stays 0.
fn pg_unit(v: vec3f) -> vec3f {
    return v * inverseSqrt(max(dot(v, v), 1e-37));
}

// -1 if the matrix mirrors, and otherwise 1.
fn pg_side(m: PgMatrix) -> f32 {
    return select(1.0, -1.0, dot(m[0].xyz, cross(m[1].xyz, m[2].xyz)) < 0.0);
}

// Turns a normal by the inverse transpose, at the matrix's own size, so that joints' results can be summed by weight.
fn pg_turn_normal(m: PgMatrix, normal: vec3f) -> vec3f {
    let a = cross(m[1].xyz, m[2].xyz);
    let b = cross(m[2].xyz, m[0].xyz);
    let c = cross(m[0].xyz, m[1].xyz);
    let size = dot(m[0].xyz, m[0].xyz) + dot(m[1].xyz, m[1].xyz) + dot(m[2].xyz, m[2].xyz);
    return normal * mat3x3f(a, b, c) * (pg_side(m) * sqrt(size / max(dot(a, a) + dot(b, b) + dot(c, c), 1e-37)));
}

// The normal and the tangent come out with unit length, and the normal square to the surface under any scale.
fn pg_transform(m: PgMatrix, surface: PgSurface) -> PgSurface {
    return PgSurface(
        vec4(surface.position, 1.0) * m,
        pg_unit(pg_turn_normal(m, surface.normal)),
        vec4(pg_unit(vec4(surface.tangent.xyz, 0.0) * m), surface.tangent.w * pg_side(m)),
    );
}

// Adds one joint to a sum that starts as `PgDualQuaternion()`. `pivot` is the real part of the vertex's heaviest joint.
fn pg_add_dual_quaternion(
    sum: PgDualQuaternion,
    joint: PgDualQuaternion,
    weight: f32,
    pivot: vec4f,
) -> PgDualQuaternion {
    let turned = select(weight, -weight, dot(joint.real, pivot) < 0.0);
    let stretch = sum.stretch + joint.stretch * weight;
    return PgDualQuaternion(sum.real + joint.real * turned, sum.dual + joint.dual * turned, stretch);
}

fn pg_dual_quaternion_matrix(sum: PgDualQuaternion) -> PgMatrix {
    let q = sum.real;
    let twice = q * (2.0 / max(dot(q, q), 1e-37));
    let x = q.x * twice;
    let y = q.y * twice;
    let z = q.z * twice;
    let travel = twice.w * sum.dual.xyz - sum.dual.w * twice.xyz + cross(twice.xyz, sum.dual.xyz);
    return PgMatrix(
        vec4((sum.stretch * vec3(1.0 - y.y - z.z, x.y - z.w, x.z + y.w)).xyz, travel.x),
        vec4((sum.stretch * vec3(x.y + z.w, 1.0 - x.x - z.z, y.z - x.w)).xyz, travel.y),
        vec4((sum.stretch * vec3(x.z - y.w, y.z + x.w, 1.0 - x.x - y.y)).xyz, travel.z),
    );
}
