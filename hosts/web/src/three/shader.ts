/** Making three.js's own materials skin each instance from a texture of palettes. */

import type { Material, Texture } from "three";

/** The texture's width, which every WebGL 2 allows. @internal */
export const TEXTURE_WIDTH = 2048;

/** Where one mesh's entries are in each palette. @internal */
export interface Placement {
  palettes: Texture;
  entries: number;
  first: number;
  isSkinned: boolean;
}

const DECLARATIONS = /* glsl */ `
uniform highp sampler2D pgPalettes;
uniform ivec2 pgPlace;

vec4 pgRow(int index) {
  return texelFetch(pgPalettes, ivec2(index % ${String(TEXTURE_WIDTH)}, index / ${String(TEXTURE_WIDTH)}), 0);
}

// Its columns are the matrix's rows, so a vector goes on its left.
mat3x4 pgEntry(float entry) {
  int index = 3 * (gl_InstanceID * pgPlace.x + pgPlace.y + int(entry));
  return mat3x4(pgRow(index), pgRow(index + 1), pgRow(index + 2));
}
`;

const SKINNED = /* glsl */ `
attribute vec4 skinIndex;
attribute vec4 skinWeight;

mat3x4 pgMatrix() {
  return skinWeight.x * pgEntry(skinIndex.x) + skinWeight.y * pgEntry(skinIndex.y)
    + skinWeight.z * pgEntry(skinIndex.z) + skinWeight.w * pgEntry(skinIndex.w);
}
`;

const RIGID = "mat3x4 pgMatrix() { return pgEntry(0.0); }";

const NORMALS = /* glsl */ `
objectNormal = vec4(objectNormal, 0.0) * pgSkin;
#ifdef USE_TANGENT
  objectTangent = vec4(objectTangent, 0.0) * pgSkin;
#endif
`;

/** Changes a material that is the crowd's own. `original` may have changes of the game's, which come first. @internal */
export function skinFromTexture<M extends Material>(material: M, place: Placement, original: Material = material): M {
  const [theirs, key] = [original.onBeforeCompile.bind(original), original.customProgramCacheKey()];
  material.customProgramCacheKey = () => `${key} playgraph ${String(place.isSkinned)}`;
  material.onBeforeCompile = (shader, renderer) => {
    theirs(shader, renderer);
    shader.uniforms.pgPalettes = { value: place.palettes };
    shader.uniforms.pgPlace = { value: [place.entries, place.first] };
    shader.vertexShader = shader.vertexShader
      .replace("#include <skinning_pars_vertex>", DECLARATIONS + (place.isSkinned ? SKINNED : RIGID))
      .replace("void main() {", "void main() {\nmat3x4 pgSkin = pgMatrix();")
      .replace("#include <skinnormal_vertex>", NORMALS)
      .replace("#include <skinning_vertex>", "transformed = vec4(transformed, 1.0) * pgSkin;");
  };
  return material;
}
