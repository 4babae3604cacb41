// Draws ordinary three.js scenes, exports each, and leaves the results as JSON in the page's body.

import * as THREE from "three";
import { exportScene } from "../../js/lambent-three.js";

const SMOOTH = { magFilter: THREE.LinearFilter, minFilter: THREE.LinearFilter };

function place(object, x, y, z) {
  object.position.set(x, y, z);
  return object;
}

function canvasTexture() {
  const canvas = Object.assign(document.createElement("canvas"), { width: 8, height: 8 });
  const context = canvas.getContext("2d");
  for (let i = 0; i < 64; ++i) {
    context.fillStyle = `rgb(${60 + 25 * (i % 8)} ${40 + 3 * i} ${i % 3 ? 200 : 120})`;
    context.fillRect(i % 8, Math.floor(i / 8), 1, 1);
  }
  return Object.assign(new THREE.CanvasTexture(canvas), { colorSpace: THREE.SRGBColorSpace, minFilter: THREE.LinearFilter });
}

function dataTexture() {
  const bytes = Uint8Array.from({ length: 64 }, (_, i) => (i * 83 + 40) % 256);
  return Object.assign(new THREE.DataTexture(bytes, 4, 4), { needsUpdate: true });
}

function normalTexture() {
  const texel = (i) => [128 + 60 * Math.sin(i % 8), 128 + 60 * Math.cos(i >> 3), 225, 255];
  const bytes = Uint8Array.from(Array.from({ length: 64 }, (_, i) => texel(i)).flat());
  return Object.assign(new THREE.DataTexture(bytes, 8, 8), SMOOTH, { needsUpdate: true });
}

function pane(values, x, y, z) {
  return place(new THREE.Mesh(new THREE.PlaneGeometry(2, 1.2), new THREE.MeshLambertMaterial(values)), x, y, z);
}

function stillLife() {
  const scene = new THREE.Scene();
  scene.background = new THREE.Color(0x203050);
  const camera = place(new THREE.PerspectiveCamera(42, 4 / 3, 0.5, 40), 1.3, 2.6, 6.1);
  camera.lookAt(0, 0.2, 0);
  const knot = new THREE.Mesh(
    new THREE.TorusKnotGeometry(0.6, 0.22, 48, 8),
    new THREE.MeshPhongMaterial({ color: 0xc04020, specular: 0x505050, shininess: 45, emissive: 0x100408 }),
  );
  const box = new THREE.Mesh(new THREE.BoxGeometry(1.2, 1.4, 1), new THREE.MeshLambertMaterial({ color: 0x50b060 }));
  box.rotation.y = 0.6;
  const floor = new THREE.Mesh(new THREE.PlaneGeometry(7, 6), new THREE.MeshLambertMaterial({ color: 0xb0b0b0 }));
  floor.rotation.x = -Math.PI / 2;
  const sun = place(new THREE.DirectionalLight(0xfff0e0, 2.2), 3, 5, 2);
  scene.add(place(knot, -1.1, 0.6, 0), place(box, 1.2, 0.21, 0), place(floor, 0, -0.5, 0), sun);
  scene.add(new THREE.AmbientLight(0x8090a0, 0.8), place(new THREE.PointLight(0x80a0ff, 12), -2.5, 2, 2.5));
  return { scene, camera, knot, box, floor, sun };
}

// Each changes the still life, or the renderer.
const cases = {
  plain() {},
  antialias() {},
  lights({ scene, sun }) {
    sun.visible = false;
    const spot = place(new THREE.SpotLight(0xffe0a0, 60, 12, 0.5, 0.4, 1.7), 1, 4, 2);
    scene.add(spot, place(spot.target, 0.5, 0, 0), place(new THREE.HemisphereLight(0x90b0ff, 0x604020, 1.1), 1, 3, 0));
  },
  textures({ knot, box, floor }) {
    box.material.map = canvasTexture();
    floor.material.map = Object.assign(canvasTexture(), { wrapS: THREE.MirroredRepeatWrapping, rotation: 0.3 });
    floor.material.map.repeat.set(2, 1);
    Object.assign(floor.material, { emissive: new THREE.Color(0x404040), emissiveMap: dataTexture() });
    floor.material.emissiveMap.repeat.set(1, 0.5);
    floor.material.emissiveMap.rotation = 0.3;
    knot.material.specularMap = Object.assign(dataTexture(), SMOOTH);
  },
  materials({ knot, box }) {
    knot.material.flatShading = true;
    knot.material.specular.set(0);
    const colors = box.geometry.attributes.position.array.map((value) => (value > 0 ? 0.9 : 0.2));
    box.geometry.setAttribute("color", new THREE.BufferAttribute(colors, 3));
    const unlit = new THREE.MeshBasicMaterial({ color: 0xe0c0a0, vertexColors: true });
    box.material = [unlit, unlit, box.material, box.material, new THREE.MeshPhongMaterial({ vertexColors: true }), unlit];
  },
  sides({ knot, box, floor }) {
    box.material.side = THREE.BackSide;
    floor.material.side = THREE.DoubleSide;
    floor.rotation.x = Math.PI / 2;
    knot.scale.set(-1.3, 0.7, 1);
  },
  seeThrough({ scene, box }) {
    Object.assign(box.material, { map: dataTexture(), alphaTest: 0.5 });
    scene.add(pane({ color: 0x40a0f0, transparent: true, opacity: 0.4 }, 0, 1, 1.5));
    scene.add(pane({ alphaMap: canvasTexture(), transparent: true }, 0.7, 1.2, 2));
    scene.background = canvasTexture();
  },
  instances({ scene }) {
    for (const isTinted of [false, true]) {
      const balls = new THREE.InstancedMesh(new THREE.SphereGeometry(0.25, 10, 8), new THREE.MeshPhongMaterial(), 4);
      for (let i = 0; i < 4; ++i) {
        balls.setMatrixAt(i, new THREE.Matrix4().makeTranslation(0.7 * i - 1, isTinted ? 1.9 : 0, 0));
        if (isTinted) balls.setColorAt(i, new THREE.Color().setHSL(i / 4, 0.7, 0.5));
      }
      balls.setMatrixAt(0, new THREE.Matrix4().makeScale(-1, 1, 1).setPosition(isTinted ? 2 : -2, 0, 0));
      scene.add(place(balls, 0, -0.2, 1.6));
    }
    const batch = new THREE.BatchedMesh(2, 100, 200, new THREE.MeshLambertMaterial());
    [new THREE.ConeGeometry(0.3, 0.5, 5), new THREE.BoxGeometry(0.4, 0.4, 0.4)].forEach((geometry, i) => {
      batch.setMatrixAt(batch.addInstance(batch.addGeometry(geometry)), new THREE.Matrix4().makeTranslation(i, 0, 2.4));
    });
    scene.add(batch);
  },
  orthographic(still) {
    still.camera = place(new THREE.OrthographicCamera(-4, 4, 3, -3, 0.1, 20), 2.1, 3.2, 6.3);
    still.camera.lookAt(0, 0, 0);
  },
  agxInFog({ scene }, renderer) {
    scene.fog = new THREE.Fog(0x203050, 5, 11);
    Object.assign(renderer, { toneMapping: THREE.AgXToneMapping, toneMappingExposure: 1.7 });
  },
  linearOutput({ scene }, renderer) {
    scene.fog = new THREE.FogExp2(0x909090, 0.1);
    scene.background = null;
    renderer.setClearColor(0x405060);
    renderer.outputColorSpace = THREE.LinearSRGBColorSpace;
    Object.assign(renderer, { toneMapping: THREE.LinearToneMapping, toneMappingExposure: 1.4 });
  },
  shadows({ scene, knot, box, floor, sun }, renderer) {
    renderer.shadowMap.enabled = sun.castShadow = knot.castShadow = box.castShadow = floor.receiveShadow = true;
    sun.shadow.mapSize.set(1024, 1024);
    sun.shadow.intensity = 0.8;
    Object.assign(box.material, { transparent: true, opacity: 0.5 });
    scene.add(Object.assign(pane({}, 0, 0.3, 1.5), { castShadow: true })); // Its back is not lit, so it casts none.
  },
  standard({ knot, box, floor }) {
    const reflection = { ior: 1.9, specularIntensity: 0.6, specularColor: 0x80ffc0 };
    knot.material = new THREE.MeshPhysicalMaterial({ color: 0xa03020, roughness: 0.4, ...reflection });
    box.material = new THREE.MeshStandardMaterial({ color: 0xe0b060, metalness: 0.8, roughness: 0.4 });
    floor.material = new THREE.MeshStandardMaterial({ color: 0x8090a0, roughness: 0.9, roughnessMap: canvasTexture() });
    floor.material.roughnessMap.colorSpace = THREE.NoColorSpace;
  },
  posed({ scene, knot, box }) {
    const target = knot.geometry.clone().rotateY(0.5);
    knot.geometry.morphAttributes = { position: [target.attributes.position], normal: [target.attributes.normal] };
    knot.morphTargetInfluences = [0.6];
    Object.assign(box.material, { displacementMap: Object.assign(dataTexture(), SMOOTH), displacementScale: 0.3 });
    const geometry = new THREE.CylinderGeometry(0.2, 0.2, 2, 8, 4);
    const shares = Array.from({ length: geometry.attributes.uv.count }, (_, i) => geometry.attributes.uv.getY(i));
    geometry.setAttribute("skinIndex", new THREE.Uint16BufferAttribute(shares.flatMap(() => [0, 1, 0, 0]), 4));
    geometry.setAttribute("skinWeight", new THREE.Float32BufferAttribute(shares.flatMap((share) => [1 - share, share, 0, 0]), 4));
    const arm = place(new THREE.SkinnedMesh(geometry, new THREE.MeshPhongMaterial()), 0.4, 0.6, 1.5);
    const bones = [new THREE.Bone(), new THREE.Bone()];
    arm.add(...bones).updateMatrixWorld();
    arm.bind(new THREE.Skeleton(bones));
    bones[1].rotation.z = 0.8;
    scene.add(arm);
  },
  normalMaps({ scene, knot, box, floor }) {
    for (const mesh of [knot, box, floor]) mesh.material.normalMap = normalTexture();
    floor.material.normalScale.set(0.4, -1.2);
    box.material.normalMap.flipY = true;
    scene.add(pane({ normalMap: normalTexture(), side: THREE.BackSide }, 0, 1.6, 1).rotateY(3));
  },
  yDown(still) {
    cases.orthographic(still);
    Object.assign(still.camera, { top: -3, bottom: 3 }).updateProjectionMatrix();
    still.scene.add(place(new THREE.DirectionalLight(), -1, -3, -4));
    Object.assign(still.knot.material, { flatShading: true, normalMap: normalTexture() });
    Object.assign(still.floor.material, { side: THREE.DoubleSide, normalMap: normalTexture() });
  },
  surroundings({ scene, knot, box, floor }, renderer) {
    // An even environment needs no prefiltering, which is slow without a GPU.
    const room = new THREE.WebGLCubeRenderTarget(4, { type: THREE.HalfFloatType });
    renderer.setClearColor(0xffc080);
    room.clear(renderer);
    scene.environment = Object.assign(room.texture, { isPMREMTexture: true, mipmaps: [room] });
    scene.environmentIntensity = 0.5;
    scene.background = new THREE.CubeTexture([0, 1, 2, 3, 4, 5].map(() => canvasTexture().image));
    Object.assign(scene.background, { colorSpace: THREE.SRGBColorSpace, needsUpdate: true });
    scene.backgroundRotation.y = 0.2;
    knot.material = box.material = new THREE.MeshStandardMaterial({ color: 0xa08060, metalness: 0.5, roughness: 0.6 });
    floor.scale.setScalar(2);
  },
  losses({ scene, knot, box, floor }, renderer) {
    knot.material = new THREE.MeshToonMaterial({ name: "ink" });
    box.material = new (class extends THREE.MeshLambertMaterial {
      onBeforeCompile() {}
    })();
    floor.material.polygonOffset = true;
    const crossing = [0.8, -0.6].map((turn) => pane({ transparent: true, opacity: 0.5 }, 0, 1, 2).rotateY(turn));
    scene.add(new THREE.AxesHelper(), ...crossing);
    renderer.setViewport(0, 0, 300, 240);
  },
};

const results = {};
for (const [name, change] of Object.entries(cases)) {
  const renderer = new THREE.WebGLRenderer({ antialias: name === "antialias" });
  renderer.setSize(320, 240);
  const still = stillLife();
  change(still, renderer);
  renderer.render(still.scene, still.camera);
  const warnings = [];
  const scene = exportScene(still.scene, still.camera, renderer, (text) => warnings.push(text));
  const gl = renderer.getContext();
  const driver = gl.getParameter(gl.getExtension("WEBGL_debug_renderer_info").UNMASKED_RENDERER_WEBGL);
  results[name] = { scene, warnings, driver, png: renderer.domElement.toDataURL().split(",")[1] };
  renderer.forceContextLoss();
}
document.body.textContent = JSON.stringify(results);
