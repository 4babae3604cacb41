// Draws a lit floor with a diffuse and a normal map in WebGL 2, once for each of the page's `cases`.

const canvas = Object.assign(document.createElement("canvas"), {width: 200, height: 150});
const gl = canvas.getContext("webgl2", {antialias: false, alpha: false});
const anisotropic = gl.getExtension("EXT_texture_filter_anisotropic");

// The eye is 1 above the origin. It looks down by 0.3 radians, and sees 1 radian from top to bottom.
const vertexShader = `#version 300 es
  out vec2 place;
  void main() {
    place = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 24.0 - vec2(12, 23);
    vec3 p = vec3(place.x, -1, place.y);
    float y = p.y * cos(0.3) - p.z * sin(0.3), depth = -p.y * sin(0.3) - p.z * cos(0.3);
    gl_Position = vec4(vec2(p.x * 0.75, y) / tan(0.5), depth - 0.2, depth);
  }`;

const fragmentShader = `#version 300 es
  precision highp float;
  uniform highp sampler2D colors, normals;
  uniform float bias;
  in vec2 place;
  out vec4 color;
  void main() {
    vec2 uv = mat2(0.8, 0.6, -0.6, 0.8) * place * vec2(0.5, -0.5);
    vec3 texel = texture(normals, uv, bias).xyz * 2.0 - 1.0;
    vec3 n = normalize(mat3(0.8, 0, -0.6, -0.6, 0, -0.8, 0, 1, 0) * texel);
    color = vec4(texture(colors, uv, bias).rgb * max(dot(n, normalize(vec3(1, 2, 1))), 0.0), 1);
  }`;

const program = gl.createProgram();
for (const [kind, text] of [[gl.VERTEX_SHADER, vertexShader], [gl.FRAGMENT_SHADER, fragmentShader]]) {
  const shader = gl.createShader(kind);
  gl.shaderSource(shader, text);
  gl.compileShader(shader);
  gl.attachShader(program, shader);
}
gl.linkProgram(program);
gl.useProgram(program);
gl.pixelStorei(gl.UNPACK_ALIGNMENT, 1);

function draw({side, minFilter, anisotropy, bias, srgb}) {
  ["colors", "normals"].forEach((name, unit) => {
    gl.activeTexture(gl.TEXTURE0 + unit);
    gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
    const bytes = Uint8Array.from(atob(window.textures[`${name}-${side}`]), letter => letter.charCodeAt(0));
    const format = srgb && unit === 0 ? gl.SRGB8_ALPHA8 : gl.RGBA8;
    gl.texImage2D(gl.TEXTURE_2D, 0, format, side, side, 0, gl.RGBA, gl.UNSIGNED_BYTE, bytes);
    gl.generateMipmap(gl.TEXTURE_2D);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl[minFilter]);
    gl.texParameterf(gl.TEXTURE_2D, anisotropic.TEXTURE_MAX_ANISOTROPY_EXT, anisotropy);
    gl.uniform1i(gl.getUniformLocation(program, name), unit);
  });
  gl.uniform1f(gl.getUniformLocation(program, "bias"), bias);
  gl.clear(gl.COLOR_BUFFER_BIT);
  gl.drawArrays(gl.TRIANGLE_STRIP, 0, 4);
  return canvas.toDataURL().split(",")[1];
}

document.body.textContent = JSON.stringify({
  driver: gl.getParameter(gl.getExtension("WEBGL_debug_renderer_info").UNMASKED_RENDERER_WEBGL),
  pictures: Object.fromEntries(Object.entries(window.cases).map(([name, options]) => [name, draw(options)]))
});
