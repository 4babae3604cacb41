// Turns materials into Lambent's, and names what is lost.

import { BACK_SIDE, clamp, DOUBLE_SIDE, scaled, warnOfEach, warnOfHooks } from "./common.js";
import { exportAlpha, exportMap, exportNormalMap } from "./maps.js";

// The values of three.js's constants.
const NORMAL_BLENDING = 1;
const LESS_DEPTHS = [2, 3];
const OBJECT_SPACE_NORMAL_MAP = 1;
const RG_FORMAT = 1030;

// That of the MeshStandardMaterial which Lambent draws.
const GGX_REVISION = 188;

// Lambent takes a specular colour of 0 for no highlight at all, where MeshPhongMaterial keeps the one at grazing angles.
const FAINTEST_SPECULAR = 1e-9;

// Lambent has nothing like these. Each is off if it is 0, false or null.
const NOT_DRAWN = [
  "alphaHash",
  "alphaToCoverage",
  "anisotropy",
  "bumpMap",
  "diffuseRoughness",
  "dispersion",
  "dithering",
  "iridescence",
  "lightMap",
  "polygonOffset",
  "retroreflectivity",
  "stencilWrite",
  "wireframe",
];

export const isLit = (material) =>
  material.isMeshLambertMaterial || material.isMeshPhongMaterial || material.isMeshStandardMaterial;

function warnOfState(material, { scene, renderer, revision }, warn) {
  if (!isLit(material) && !material.isMeshBasicMaterial) warn("is not supported, and is drawn as MeshLambertMaterial");
  const nodes = Object.keys(material).filter((key) => key.endsWith("Node") && material[key]?.isNode);
  for (const key of [...NOT_DRAWN, ...nodes]) if (material[key]) warn(`is drawn without its ${key}`);
  warnOfHooks(material, ["onBeforeCompile", "onBeforeRender"], warn);
  warnOfEach(
    {
      "is drawn without its defines": Object.keys(material.defines ?? {}).some(
        (name) => !["STANDARD", "PHYSICAL", "TOON", "MATCAP"].includes(name),
      ),
      "is drawn without its clippingPlanes": renderer.localClippingEnabled && material.clippingPlanes?.length,
      "is drawn without its envMap": material.envMap && !material.isMeshStandardMaterial,
      "is drawn without its aoMap": material.aoMap && material.isMeshBasicMaterial,
      "is drawn with NormalBlending in place of its blending": material.blending !== NORMAL_BLENDING,
      "is drawn as if depthTest were on": !material.depthTest,
      "is drawn as if depthWrite were on": !material.depthWrite && !material.transparent,
      "is drawn without its depthFunc": !LESS_DEPTHS.includes(material.depthFunc),
      "is drawn as if colorWrite were on": !material.colorWrite,
      "is drawn as if its precision were highp": material.precision && material.precision !== "highp",
      "is drawn as if its fog were on": scene.fog && !material.fog,
      "is drawn as if toneMapped were on": renderer.toneMapping && !material.toneMapped && renderer.isWebGLRenderer,
      "is drawn without its normalMap, whose normalMapType is object space":
        material.normalMap && material.normalMapType === OBJECT_SPACE_NORMAL_MAP,
      "is drawn without its normalMap, whose format has no blue": material.normalMap?.format === RG_FORMAT,
      [`is lit as in three.js r${GGX_REVISION}, which r${revision} may not match`]:
        material.isMeshStandardMaterial && revision < GGX_REVISION,
      "has an aoMap, which darkens more here: three.js lets light bounce in crevices":
        material.aoMap && material.isMeshStandardMaterial,
      "has a clearcoat, which is near that of three.js but not the same": material.clearcoat > 0,
      "has a sheen, which is near that of three.js but not the same": material.sheen > 0,
      "has transmission, which is traced here and looked up on the screen by three.js": material.transmission > 0,
    },
    warn,
  );
}

function exportOpacity(material, frame, warn) {
  const { transparent, alphaTest, opacity } = material;
  if (!transparent && !(alphaTest > 0)) return {};
  const alpha = exportAlpha(material, frame, warn);
  const map = exportMap(material, "alphaMap", frame, warn) ?? alpha;
  warnOfEach(
    {
      "is drawn without the alpha of its map, since it has an alphaMap": alpha && map !== alpha,
      "is transparent and has an alphaTest, and only one of the two is drawn": map && transparent && alphaTest > 0,
      "has an alpha with mipmaps, which is read without them; set that texture's minFilter to LinearFilter":
        map?.filter === "trilinear",
    },
    warn,
  );
  const isCutOut = !transparent || (map ? alphaTest >= 0.5 : opacity < alphaTest);
  return { opacity: clamp(opacity), opacity_map: map, alpha_cutoff: isCutOut ? clamp(alphaTest) : undefined };
}

/** What MeshPhysicalMaterial has beyond MeshStandardMaterial. */
function exportLayers(material, map, normalMap) {
  return {
    ior: material.ior,
    specular_color: material.specularColor.toArray(),
    specular_color_map: map("specularColorMap"),
    specular_strength: clamp(material.specularIntensity),
    specular_strength_map: map("specularIntensityMap"),
    ...(material.clearcoat > 0 && {
      clearcoat: clamp(material.clearcoat),
      clearcoat_map: map("clearcoatMap"),
      clearcoat_roughness: clamp(material.clearcoatRoughness),
      clearcoat_roughness_map: map("clearcoatRoughnessMap"),
      clearcoat_normal_map: normalMap("clearcoatNormalMap", material.clearcoatNormalScale),
    }),
    ...(material.sheen > 0 && {
      sheen: scaled(material.sheenColor.toArray(), material.sheen),
      sheen_map: map("sheenColorMap"),
      sheen_roughness: clamp(material.sheenRoughness),
      sheen_roughness_map: map("sheenRoughnessMap"),
    }),
    ...(material.transmission > 0 && {
      transmission: clamp(material.transmission),
      transmission_map: map("transmissionMap"),
      thickness: material.thickness,
      attenuation_color: material.attenuationColor.toArray(),
      attenuation_distance:
        material.attenuationDistance > 0 && material.attenuationDistance < Infinity ? material.attenuationDistance : undefined,
    }),
  };
}

function exportColors(material, frame, warn) {
  const map = (key) => exportMap(material, key, frame, warn);
  const color = material.color?.toArray() ?? 0.8;
  if (material.isMeshBasicMaterial) return { diffuse: 0, emissive: color, emissive_map: map("map"), vertex_colors: "emissive" };

  // three.js turns the map round on the back of a surface. So does Lambent where normals oppose the winding.
  const sign = (material.side === BACK_SIDE ? -1 : 1) * (frame.isMirrored ? -1 : 1);
  const normalMap = (key, scale) =>
    material[key] ? exportNormalMap(material, key, scaled(scale.toArray(), sign), frame, warn) : undefined;
  const hasTangentSpace = material.normalMapType !== OBJECT_SPACE_NORMAL_MAP && material.normalMap?.format !== RG_FORMAT;
  const occlusion = map("aoMap");
  return {
    diffuse: color,
    diffuse_map: map("map"),
    emissive: material.emissive && scaled(material.emissive.toArray(), material.emissiveIntensity),
    emissive_map: map("emissiveMap"),
    occlusion_map: occlusion && { ...occlusion, strength: material.aoMapIntensity },
    normal_map: hasTangentSpace ? normalMap("normalMap", material.normalScale) : undefined,
    ...(material.isMeshPhongMaterial && {
      specular: material.specular.toArray().map((value) => Math.max(value, FAINTEST_SPECULAR)),
      specular_map: map("specularMap"),
      shininess: Math.max(material.shininess, 1e-4),
    }),
    ...(material.isMeshStandardMaterial && {
      specular_model: "ggx",
      metallic: clamp(material.metalness),
      metallic_map: map("metalnessMap"),
      roughness: clamp(material.roughness),
      roughness_map: map("roughnessMap"),
    }),
    ...(material.isMeshPhysicalMaterial && exportLayers(material, map, normalMap)),
  };
}

export function exportMaterial(material, frame, warn) {
  warnOfState(material, frame, warn);
  return {
    ...exportColors(material, frame, warn),
    ...exportOpacity(material, frame, warn),
    back_faces: material.side === DOUBLE_SIDE ? "flip" : undefined,
  };
}
