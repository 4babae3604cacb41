// Turns a live three.js scene into a Lambent scene. It imports nothing, so it works with any copy of three.js.

// The values of three.js's constants.
const BACK_SIDE = 1;
const DOUBLE_SIDE = 2;
const NORMAL_BLENDING = 1;
const NEAREST_FILTER = 1003;
const LINEAR_FILTER = 1006;
const RGBA_FORMAT = 1023;
const WRAPS = { 1000: "repeat", 1001: "clamp", 1002: "mirror" };
const TONE_MAPS = { 0: "none", 1: "none", 2: "reinhard", 4: "aces", 6: "agx", 7: "neutral" };

// Lambent takes a specular colour of 0 for no highlight at all, where MeshPhongMaterial keeps the one at grazing angles.
const FAINTEST_SPECULAR = 1e-9;

// A larger texture makes the scene file slow to write and to read.
const MOST_TEXELS = 1 << 20;

const degrees = (radians) => (radians * 180) / Math.PI;
const decodeSrgb = (x) => (x <= 0.04045 ? x / 12.92 : ((x + 0.055) / 1.055) ** 2.4);
const worldPosition = (object) => object.matrixWorld.elements.slice(12, 15);
const difference = (a, b) => a.map((value, i) => value - b[i]);
const range = (count) => Array.from({ length: count }, (_, i) => i);
const labelOf = (thing) => (thing.name ? `${thing.type} "${thing.name}"` : thing.type);

/** RGBA values from the image's first row, with the number that stands for 1. Null if they cannot be read. */
function readTexels(texture) {
  const { width, height, data } = texture.image ?? {};
  if (!width || texture.isCompressedTexture || texture.isRenderTargetTexture || texture.format !== RGBA_FORMAT) return null;
  if (data) return data instanceof Uint16Array ? null : { width, height, data, top: data instanceof Float32Array ? 1 : 255 };
  const context = new OffscreenCanvas(width, height).getContext("2d");
  context.drawImage(texture.image, 0, 0);
  return { width, height, data: context.getImageData(0, 0, width, height).data, top: 255 };
}

/** A map with the texture's linear values in `channels`, or with the file that its userData names. */
function exportMap(texture, channels, warn) {
  const hasMipmaps = texture.generateMipmaps && ![NEAREST_FILTER, LINEAR_FILTER].includes(texture.minFilter);
  const sampler = {
    filter: texture.magFilter === NEAREST_FILTER ? "nearest" : hasMipmaps ? "trilinear" : "bilinear",
    wrap: [WRAPS[texture.wrapS], WRAPS[texture.wrapT]],
    flip_v: !texture.flipY || texture.image instanceof ImageBitmap,
  };
  if (hasMipmaps) warn("mipmaps differ from driver to driver; set the texture's minFilter to LinearFilter for an exact match");
  if (texture.userData.file) return { file: texture.userData.file, ...sampler };
  const texels = readTexels(texture);
  if (!texels) return warn("a texture is not loaded, or cannot be read back; name its image in texture.userData.file");
  const { width, height, data, top } = texels;
  if (width * height > MOST_TEXELS) warn("a large texture is written out in full; name its image in texture.userData.file");
  const valueAt = (texel, channel) => {
    const stored = data[4 * texel + channel] / top;
    return Number((texture.colorSpace === "srgb" && channel < 3 ? decodeSrgb(stored) : stored).toPrecision(5));
  };
  return { pixels: range(height).map((y) => range(width).map((x) => channels.map((c) => valueAt(y * width + x, c)))), ...sampler };
}

function warnOfMaterial(material, scene, renderer, warn) {
  const losses = {
    "is not supported, and is drawn as MeshLambertMaterial":
      !["Basic", "Lambert", "Phong", "Standard"].some((kind) => material[`isMesh${kind}Material`]),
    "is drawn as MeshStandardMaterial": material.isMeshPhysicalMaterial,
    "is drawn without its environment": material.envMap || (scene.environment && !material.isMeshBasicMaterial),
    "is drawn without its lightMap": material.lightMap,
    "is drawn without its bumpMap": material.bumpMap,
    "is drawn without its displacementMap": material.displacementMap,
    "has a normalMap, whose tangents may differ": material.normalMap,
    "has an alphaMap, which takes the place of its map's alpha": material.alphaMap && material.map,
    "is drawn solid, not as a wireframe": material.wireframe,
    "is drawn with normal blending": material.blending !== NORMAL_BLENDING,
    "is drawn with the depth test": !material.depthTest,
    "is drawn without its clipping planes": renderer.localClippingEnabled && material.clippingPlanes?.length,
    "is drawn without its onBeforeCompile": Object.hasOwn(material, "onBeforeCompile"),
    "is fogged like all others": scene.fog && !material.fog,
    "is tone-mapped like all others": renderer.toneMapping && !material.toneMapped,
    "is opaque wherever it passes its alphaTest": material.alphaTest > 0 && material.transparent,
  };
  for (const [loss, applies] of Object.entries(losses)) if (applies) warn(loss);
}

function exportMaterial(material, warn) {
  const map = (texture, channels) => (texture ? exportMap(texture, channels, warn) : undefined);
  const color = material.color?.toArray() ?? 0.8;
  const exported = material.isMeshBasicMaterial
    ? { diffuse: 0, emissive: color, emissive_map: map(material.map, [0, 1, 2]), vertex_colors: "emissive" }
    : {
        diffuse: color,
        diffuse_map: map(material.map, [0, 1, 2]),
        emissive: material.emissive?.toArray().map((value) => value * material.emissiveIntensity),
        emissive_map: map(material.emissiveMap, [0, 1, 2]),
      };
  if (material.isMeshPhongMaterial) {
    exported.specular = material.specular.toArray().map((value) => Math.max(value, FAINTEST_SPECULAR));
    exported.specular_map = map(material.specularMap, [0]);
    exported.shininess = material.shininess;
  }
  if (material.isMeshStandardMaterial) {
    Object.assign(exported, { specular_model: "ggx", metallic: material.metalness, roughness: material.roughness });
    exported.metallic_map = map(material.metalnessMap, [2]);
    exported.roughness_map = map(material.roughnessMap, [1]);
  }
  const withKeys = (exportedMap, keys) => exportedMap && { ...exportedMap, ...keys };
  if (material.aoMap && material.isMeshBasicMaterial) warn("is drawn without its aoMap");
  exported.occlusion_map = withKeys(map(material.aoMap, [0]), { strength: material.aoMapIntensity });
  exported.normal_map = withKeys(map(material.normalMap, [0, 1, 2]), {
    strength: material.normalScale?.x,
    flip_green: material.normalScale?.x * material.normalScale?.y < 0,
  });
  if (material.transparent || material.alphaTest > 0) {
    exported.opacity = material.opacity;
    exported.opacity_map = material.alphaMap ? map(material.alphaMap, [1]) : map(material.map, [3]);
    if (material.alphaTest > 0) exported.alpha_cutoff = material.alphaTest;
  }
  if (material.side === DOUBLE_SIDE) exported.back_faces = "flip";
  return exported;
}

/** One flat list of the first `size` components of each entry. */
function flatten(attribute, size) {
  return range(attribute.count).flatMap((i) => range(size).map((c) => attribute.getComponent(i, c)));
}

/** The uvs of the material's maps, with their transform applied. Undefined if it has no maps. */
function exportUvs(geometry, material, warn) {
  const keys = ["map", "emissiveMap", "specularMap", "alphaMap", "aoMap", "normalMap", "metalnessMap", "roughnessMap"];
  const [first, ...others] = keys.map((key) => material[key]).filter(Boolean);
  const uvs = first && geometry.attributes[first.channel ? `uv${first.channel}` : "uv"];
  if (!uvs) return undefined;
  for (const texture of [first, ...others]) if (texture.matrixAutoUpdate) texture.updateMatrix();
  if (others.some((other) => other.channel !== first.channel || !other.matrix.equals(first.matrix))) {
    warn("has maps with different uvs or transforms, which all take the first one's");
  }
  const m = first.matrix.elements;
  return range(uvs.count).flatMap((i) => [0, 1].map((c) => m[c] * uvs.getX(i) + m[3 + c] * uvs.getY(i) + m[6 + c]));
}

/** The part of a geometry that `group` names, as an inline mesh. Undefined if it has no triangle. */
function exportGeometry(geometry, group, material, warn) {
  const { position, normal, color } = geometry.attributes;
  const { drawRange, index } = geometry;
  const start = Math.max(group.start, drawRange.start);
  const end = Math.min(group.start + group.count, drawRange.start + drawRange.count, (index ?? position)?.count ?? 0);
  if (end - start < 3) return undefined;
  const triangles = range(end - start - ((end - start) % 3)).map((i) => (index ? index.getX(start + i) : start + i));
  const sign = material.side === BACK_SIDE ? -1 : 1;
  if (material.vertexColors && color?.itemSize === 4 && material.transparent) warn("is drawn without its vertices' alpha");
  return {
    shape: "mesh",
    positions: flatten(position, 3),
    triangles: sign < 0 ? triangles.reverse() : triangles,
    normals: normal && !material.flatShading ? flatten(normal, 3).map((value) => value * sign) : undefined,
    colors: color && material.vertexColors ? flatten(color, 3) : undefined,
    uvs: exportUvs(geometry, material, warn),
    fix_winding: false,
  };
}

/** The copies of a mesh, each with its matrix and, if it has a colour of its own, that. */
function copiesOf(mesh) {
  if (!mesh.isInstancedMesh) return [{ matrix: mesh.matrixWorld }];
  return range(mesh.count).map((i) => ({
    matrix: mesh.matrixWorld.clone().fromArray(mesh.instanceMatrix.array, 16 * i).premultiply(mesh.matrixWorld),
    color: mesh.instanceColor && range(3).map((c) => mesh.instanceColor.getComponent(i, c)),
  }));
}

/** One object for each material of the mesh. Instances with colours of their own become one object each. */
function exportMesh(mesh, nameOf, warn) {
  if (mesh.isSkinnedMesh || mesh.morphTargetInfluences?.some(Boolean)) warn(`${labelOf(mesh)} is drawn in its rest pose`);
  const groups = Array.isArray(mesh.material) ? mesh.geometry.groups : [{ start: 0, count: Infinity, materialIndex: 0 }];
  const copies = copiesOf(mesh);
  const stepsOf = (copy) => [{ matrix: [...copy.matrix.elements] }];
  return groups.flatMap((group) => {
    const material = [mesh.material].flat()[group.materialIndex];
    const warnOf = (text) => warn(`${labelOf(material)} ${text}`);
    const geometry = material?.visible && copies.length > 0 && exportGeometry(mesh.geometry, group, material, warnOf);
    if (!geometry) return [];
    const object = {
      name: mesh.name || undefined,
      material: nameOf(material),
      casts_shadows: mesh.castShadow,
      receives_shadows: mesh.receiveShadow,
      ...geometry,
    };
    if (!mesh.isInstancedMesh) return [{ ...object, transform: stepsOf(copies[0]) }];
    if (!mesh.instanceColor) return [{ ...object, instances: copies.map(stepsOf) }];
    const tinted = (copy) => geometry.positions.map((_, i) => copy.color[i % 3] * (geometry.colors?.[i] ?? 1));
    return copies.map((copy) => ({ ...object, colors: tinted(copy), transform: stepsOf(copy) }));
  });
}

/** Undefined for a kind of light that Lambent lacks. */
function exportLight(light) {
  const common = { name: light.name || undefined, color: light.color.toArray(), intensity: light.intensity };
  const position = worldPosition(light);
  if (light.isHemisphereLight) return { type: "hemisphere", ...common, ground: light.groundColor.toArray(), up: position };
  common.shadows = light.castShadow;
  const direction = light.target && difference(worldPosition(light.target), position);
  if (light.isDirectionalLight) return { type: "directional", ...common, direction };
  const point = { ...common, position, decay: light.decay, range: light.distance || undefined };
  if (light.isPointLight) return { type: "point", ...point };
  if (!light.isSpotLight) return undefined;
  const outer = degrees(light.angle);
  return { type: "spot", ...point, direction, outer_angle: outer, inner_angle: outer * (1 - light.penumbra) };
}

function exportImage(scene, renderer, warn) {
  const gl = renderer.getContext();
  const hasColor = Boolean(scene.background?.isColor);
  if (scene.background && !hasColor) warn("the background's texture is left out");
  if (!(renderer.toneMapping in TONE_MAPS)) warn("this tone mapping is not supported, and is left out");
  const clearColor = renderer.getClearColor({ copy: (color) => color.toArray() });
  return {
    width: gl.drawingBufferWidth,
    height: gl.drawingBufferHeight,
    samples: Math.max(gl.getParameter(gl.SAMPLES), 1),
    background: hasColor ? scene.background.toArray() : clearColor,
    transparent: !hasColor && renderer.getClearAlpha() === 0,
    encoding: renderer.outputColorSpace === "srgb" ? "srgb" : "linear",
    tone_map: TONE_MAPS[renderer.toneMapping],
    exposure: renderer.toneMapping ? renderer.toneMappingExposure : 1,
  };
}

function exportFog(fog) {
  if (!fog) return undefined;
  return { color: fog.color.toArray(), ...(fog.isFogExp2 ? { density: fog.density } : { near: fog.near, far: fog.far }) };
}

/**
 * The text of a Lambent scene file that shows what `renderer.render(scene, camera)` draws to its canvas.
 * `onWarning` is called once with each thing that the file cannot carry.
 */
export function exportScene(scene, camera, renderer, onWarning = (text) => console.warn(`Lambent: ${text}`)) {
  const warnings = new Set();
  const warn = (text) => void warnings.add(text);
  scene.updateMatrixWorld();
  camera.updateMatrixWorld();

  const names = new Map();
  const materials = new Map();
  const nameOf = (material) => {
    if (names.has(material)) return names.get(material);
    let name = material.name.replaceAll(/[^\w-]/g, "_") || "material";
    while (materials.has(name) || name === "description") name += `_${materials.size}`;
    names.set(material, name);
    warnOfMaterial(material, scene, renderer, (text) => warn(`${labelOf(material)} ${text}`));
    materials.set(name, exportMaterial(material, (text) => warn(`${labelOf(material)}: ${text}`)));
    return name;
  };

  let ambient = [0, 0, 0];
  const lights = [];
  const objects = [];
  scene.traverseVisible((object) => {
    if (!object.layers.test(camera.layers)) return;
    const light = object.isLight && exportLight(object);
    if (object.isAmbientLight) ambient = object.color.toArray().map((value, c) => ambient[c] + value * object.intensity);
    else if (light) lights.push(light);
    else if (object.isMesh && !object.isBatchedMesh) objects.push(exportMesh(object, nameOf, warn));
    else if (object.isLight || object.geometry) warn(`${labelOf(object)} is left out`);
    if (object.isSpotLight && object.map) warn(`${labelOf(object)} is drawn without its map`);
  });
  const shadows = renderer.shadowMap.enabled && lights.some((light) => light.shadows);
  if (shadows) warn("shadow maps have soft, stepped edges; compare with --shadow-slack");
  if (scene.overrideMaterial) warn("the scene's overrideMaterial is left out");
  if (renderer.clippingPlanes.length > 0) warn("the renderer's clipping planes are left out");

  const text = JSON.stringify({
    version: 1,
    convention: "three.js",
    image: exportImage(scene, renderer, warn),
    shading: { shadows },
    camera: {
      type: "matrices",
      view: camera.matrixWorldInverse.elements,
      projection: camera.projectionMatrix.elements,
      clip_depth: camera.reversedDepth ? "0..1" : "-1..1",
    },
    ambient,
    fog: exportFog(scene.fog),
    lights,
    materials: Object.fromEntries(materials),
    objects: objects.flat(),
  });
  for (const warning of warnings) onWarning(warning);
  return text;
}
