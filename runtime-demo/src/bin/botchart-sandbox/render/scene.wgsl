// Colours are squared on the way in and rooted on the way out: near enough to sRGB, and cheap without a GPU.

struct Frame {
    to_clip: mat4x4<f32>,
    sun_to_clip: mat4x4<f32>,
    // Toward the sun; w is the width of a shadow texel in metres.
    sun: vec4<f32>,
    // w is the width of a shadow texel in texture space.
    eye: vec4<f32>,
}

@group(0) @binding(0) var<uniform> frame: Frame;
@group(1) @binding(0) var shadow_map: texture_depth_2d;
@group(1) @binding(1) var shadow_sampler: sampler_comparison;

struct Vertex {
    @location(0) position: vec3<f32>,
    @location(1) normal: vec3<f32>,
    @location(2) colour: vec4<f32>,
    @location(3) x: vec3<f32>,
    @location(4) y: vec3<f32>,
    @location(5) z: vec3<f32>,
    @location(6) origin: vec3<f32>,
    @location(7) tint: vec4<f32>,
    @location(8) glow: f32,
}

struct Fragment {
    @builtin(position) clip: vec4<f32>,
    @location(0) shade: vec4<f32>,
    @location(1) sunlight: vec3<f32>,
    @location(2) in_shadow_map: vec3<f32>,
    // The place on the ground, and how much this face is a floor.
    @location(3) ground: vec3<f32>,
}

fn place(vertex: Vertex) -> vec3<f32> {
    return mat3x3(vertex.x, vertex.y, vertex.z) * vertex.position + vertex.origin;
}

@vertex
fn shadow_vertex(vertex: Vertex) -> @builtin(position) vec4<f32> {
    return frame.sun_to_clip * vec4(place(vertex), 1.0);
}

// Faces are flat or small, so all lighting but the shadow is done for each vertex.
@vertex
fn lit_vertex(vertex: Vertex) -> Fragment {
    let position = place(vertex);
    let to_eye = normalize(frame.eye.xyz - position);
    let cofactors = mat3x3(cross(vertex.y, vertex.z), cross(vertex.z, vertex.x), cross(vertex.x, vertex.y));
    let normal = normalize(cofactors * vertex.normal);
    let colour = vertex.colour * vertex.tint;
    let albedo = colour.rgb * colour.rgb;

    let sky = mix(vec3(0.20, 0.19, 0.20), vec3(0.34, 0.39, 0.50), normal.y * 0.5 + 0.5);
    let fill = 0.14 * max(dot(normal, to_eye), 0.0) * (1.0 - abs(normal.y));
    let sun = vec3(0.92, 0.82, 0.66) * max(dot(normal, frame.sun.xyz), 0.0);
    let in_sun = frame.sun_to_clip * vec4(position + normal * frame.sun.w * 1.8, 1.0);

    var out: Fragment;
    out.clip = frame.to_clip * vec4(position, 1.0);
    out.shade = vec4(albedo * mix(sky + fill, vec3(1.0), vertex.glow), colour.a);
    out.sunlight = albedo * sun * (1.0 - vertex.glow);
    out.in_shadow_map = vec3(in_sun.xy * vec2(0.5, -0.5) + 0.5, in_sun.z - 0.0003);
    out.ground = vec3(position.xz, step(0.7, normal.y));
    return out;
}

fn light(in: Fragment) -> vec3<f32> {
    let at = in.in_shadow_map;
    let spread = vec2(0.45, 0.3) * frame.eye.w;
    let lit = textureSampleCompareLevel(shadow_map, shadow_sampler, at.xy + spread, at.z)
        + textureSampleCompareLevel(shadow_map, shadow_sampler, at.xy - spread, at.z);
    let beyond = any(abs(at.xy - 0.5) > vec2(0.499));
    return in.shade.rgb + in.sunlight * select(lit * 0.5, 1.0, beyond);
}

@fragment
fn solid_fragment(in: Fragment) -> @location(0) vec4<f32> {
    return vec4(sqrt(light(in)), in.shade.a);
}

// Floors carry a two-metre grid, which gives the eye a scale.
@fragment
fn scenery_fragment(in: Fragment) -> @location(0) vec4<f32> {
    let cell = in.ground.xy * 0.5;
    let pixel = fwidth(cell) + 1e-5;
    let to_line = (0.5 - abs(fract(cell) - 0.5)) / pixel;
    let line = (1.0 - min(min(to_line.x, to_line.y), 1.0)) * saturate(1.0 - 4.0 * max(pixel.x, pixel.y));
    return vec4(sqrt(light(in) * (1.0 - 0.22 * line * in.ground.z)), 1.0);
}

struct Mark {
    @builtin(position) clip: vec4<f32>,
    @location(0) colour: vec4<f32>,
}

@vertex
fn mark_vertex(vertex: Vertex) -> Mark {
    // Pulled toward the eye, so that it shows on slopes and bumps.
    let position = vertex.position + normalize(frame.eye.xyz - vertex.position) * 0.25;
    return Mark(frame.to_clip * vec4(position, 1.0), vertex.colour);
}

@fragment
fn mark_fragment(in: Mark) -> @location(0) vec4<f32> {
    return in.colour;
}
