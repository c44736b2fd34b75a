// The depth buffer holds a logarithm, so no far plane clips anything and shading looks alike at every zoom.
// Dimmed points take its far half, which keeps them behind the isolated ones.
const DEPTH_OCTAVES = "128.0";

export const POINT_VERTEX_SHADER = `#version 300 es
// A position is the sum of two floats. Subtracting the target part by part keeps its precision.
layout(location = 0) in vec3 coarse;
layout(location = 1) in vec3 fine;
layout(location = 2) in vec4 colour;
uniform vec3 targetCoarse;
uniform vec3 targetFine;
uniform mat3 basis;  // In units of the distance to the target.
uniform vec2 focal;
uniform bool isFlat;
uniform float headroom;  // Above the target.
uniform float size;
out vec3 ink;

void main() {
  vec3 offset = (coarse - targetCoarse) + (fine - targetFine);
  vec3 viewed = offset * basis;
  float depth = isFlat ? 1.0 : viewed.z + 1.0;
  float octaves = isFlat ? sign(viewed.z) * log2(1.0 + abs(viewed.z)) : log2(max(depth, 0.001));
  bool dimmed = colour.a < 0.75;
  float z = (dimmed ? 0.5 : -0.5) + 2.0 * clamp(octaves, -31.0, 31.0) / ${DEPTH_OCTAVES};
  bool hidden = colour.a == 0.0 || depth < 0.001 || offset.z > headroom;
  gl_Position = hidden ? vec4(2, 2, 2, 1) : vec4(viewed.xy * focal / depth, z, 1);
  gl_PointSize = size;
  ink = dimmed ? vec3(0.3, 0.32, 0.35) : colour.rgb;
}`;

export const POINT_FRAGMENT_SHADER = `#version 300 es
precision highp float;
uniform float size;
in vec3 ink;
out vec4 pixel;

void main() {
  if (size > 3.0 && length(gl_PointCoord - 0.5) > 0.5) discard;
  pixel = vec4(ink, 1);
}`;

export const SCREEN_VERTEX_SHADER = `#version 300 es
void main() {
  gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1);
}`;

// Eye-dome lighting: a pixel is darkened by as much as its neighbours stand in front of it.
export const SHADING_FRAGMENT_SHADER = `#version 300 es
precision highp float;
uniform sampler2D colours;
uniform highp sampler2D depths;
uniform int reach;
uniform float strength;
out vec4 pixel;

float depthAt(ivec2 place) {
  return texelFetch(depths, clamp(place, ivec2(0), textureSize(depths, 0) - 1), 0).r;
}

void main() {
  ivec2 place = ivec2(gl_FragCoord.xy);
  pixel = texelFetch(colours, place, 0);
  float depth = depthAt(place);
  if (depth == 1.0) return;
  vec4 around = vec4(depthAt(place + ivec2(reach, 0)), depthAt(place - ivec2(reach, 0)),
                     depthAt(place + ivec2(0, reach)), depthAt(place - ivec2(0, reach)));
  float cover = dot(max(depth - around, 0.0), vec4(0.25 * ${DEPTH_OCTAVES}));
  // Never black, so that the colour can still be read.
  pixel.rgb *= mix(0.35, 1.0, exp(-strength * cover));
}`;
