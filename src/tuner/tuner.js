// The tuner's state, and what its buttons do.
import {ask, Disconnected, post, Refusal, Stale} from "./connection.js";
import {$, button, choice, closeMessage, closeNews, element, notice, rounded, say} from "./dom.js";
import {keepDraft, otherDrafts} from "./drafts.js";
import {editsOf, isSame, keepingMine, merge, movedTo, pathFollower, withEdit} from "./merge.js";
import {movedCamera} from "./orbit.js";
import {commitFields, controlRow, invalidFields} from "./panel.js";
import {canvasOf, listenToPicture, marked, setSize, showLayer} from "./picture.js";

let files;           // the snapshot of the files: their revision, owners and values
let state;           // the controls as they are under its `changes`, and facts about the scene
let changes = {};    // the new values that Save writes, by path
let view = {};       // the camera's values while the user looks around; they are not saved
let questions = [];  // the edits that could not be merged with the files
let refused = {};    // why the scene cannot have some changes, by path; the picture leaves those out
let time, term, rows = [], past = [], future = [], gesture = null, isDraftKept = true;

const request = more => ({changes, time, revision: files.revision, ...more});
const drawnChanges = () => filtered(changes, path => !(path in refused));
const requestAsSeen = more => request({changes: {...drawnChanges(), ...view}, ...more});
const isEmpty = values => Object.keys(values).length === 0;
const filtered = (values, keeps) => Object.fromEntries(Object.entries(values).filter(([path, value]) => keeps(path, value)));
const unchangedValue = path => path in (state.changes ?? {}) ? files.values[path] : state.controls.find(control => control.path === path)?.value;
const valueOf = path => view[path] ?? changes[path] ?? unchangedValue(path);
const unsavedEdits = () => [...questions, ...editsOf(changes, files)];
const valueText = value => JSON.stringify(value).replaceAll(",", ", ");

// Frames. One quick request is under way at a time. Each has a number, and none replaces one with a higher.
let wanted = 0, shown = 0, isDrawing = false, resting;

async function fetchFrame(number, quick) {
  const start = performance.now(), response = await post("frame", requestAsSeen({term, quick}));
  if (response.status === 204) return false;
  const frame = canvasOf(response), isFinal = response.headers.has("Image-Final");
  if (number < shown) return false;
  shown = number;
  showLayer("frame", frame);
  $("status").textContent = isFinal ? `${state.size.join(" \u00d7 ")}, ${Math.round(performance.now() - start)} ms` : "refining\u2026";
  if (isFinal && number === wanted) $("view").dataset.final = "yes";
  return isFinal;
}

/** Tries the changes one by one, and again while that helps, since one may be allowed only beside another. */
async function findRefused() {
  const left = new Map(Object.entries(changes)), taken = {}, reasons = {};
  for (let before; left.size !== before;) {
    before = left.size;
    for (const [path, value] of left) {
      try {
        await post("state", request({changes: {...taken, [path]: value}}));
        taken[path] = value;
        left.delete(path);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        reasons[path] = error.message;
      }
    }
  }
  return filtered(reasons, path => left.has(path));
}

async function fetchQuickFrame(number) {
  refused = {};
  try {
    return await fetchFrame(number, true);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    refused = await findRefused();
    return await fetchFrame(number, true);
  } finally {
    $("refused").replaceChildren(...Object.entries(refused).map(([path, why]) => notice("problem", `The picture is without your ${path}.\n${why}`)));
  }
}

/** Once the user pauses: the values that follow others, the probe, and the frame that `render` would give. */
async function rest(number, isFinal) {
  const drawn = drawnChanges(), fresh = await ask("state", request({changes: drawn}));
  if (number !== wanted) return;
  state = {...fresh, changes: drawn};
  buildPanel();  // a fit may have set a value that had no row
  if (marked) await probe();
  while (!isFinal && number === wanted) isFinal = await fetchFrame(number, false);
}

async function redraw() {
  ++wanted;
  delete $("view").dataset.final;
  clearTimeout(resting);
  if (isDrawing) return;
  isDrawing = true;
  for (let number = 0; number < wanted;) {
    number = wanted;
    try {
      const isFinal = await fetchQuickFrame(number);
      if (number === wanted) resting = setTimeout(reporting(rest), 120, number, isFinal);
    } catch (error) {
      if (number === wanted) report(error);
    }
  }
  isDrawing = false;
}

// Values.
function showValues() {
  for (const row of rows) row.show(valueOf(row.dataset.path), row.dataset.path in changes);
  $("undo").disabled = !past.length;
  $("redo").disabled = !future.length;
  $("reset").disabled = !unsavedEdits().length && !invalidFields().length;
  $("save").classList.toggle("due", !isEmpty(changes));
  $("reset-material").disabled = ![...$("material").children].some(row => row.dataset.path in changes);
  $("keep-view").disabled = $("scene-view").disabled = isEmpty(view);
  $("moment").textContent = `frame ${Math.round(time * state.fps)}, ${time.toFixed(2)} s`;
}

function refresh() {
  isDraftKept = keepDraft(files.id, unsavedEdits());
  showValues();
  redraw();
}

/** Changes with the same gesture, such as those of one drag, are undone together. */
function change(next, ofGesture = null) {
  if (ofGesture === null || ofGesture !== gesture) past.push(changes);
  [changes, future, gesture] = [next, [], ofGesture];
  closeMessage();
  refresh();
}

function setValue(path, value, continues) {
  delete view[path];  // or it would hide the new value
  change({...changes, [path]: value}, continues ? path : null);
}

const resetValues = paths => change(filtered(changes, path => !paths.includes(path)));

function travel(from, to) {
  if (!from.length) return;
  to.push(changes);
  [changes, gesture] = [from.pop(), null];
  closeMessage();
  refresh();
}

function setView(next) {
  view = next;
  closeNews();
  showValues();
  redraw();
}

/** Rows that stay are kept, with their focus and what is being typed into them. */
function buildPanel() {
  const chosen = {material: $("materials").value, light: $("lights").value};
  rows = ["material", "light", "scene", "camera"].flatMap(group => {
    const controls = state.controls.filter(control => control.group === group && control.owner === (chosen[group] ?? control.owner));
    const layout = JSON.stringify([state.srgb, state.gamma, controls.map(control => control.path)]);
    if ($(group).dataset.layout !== layout) {
      $(group).dataset.layout = layout;
      $(group).replaceChildren(...controls.map(control => controlRow(
        control, (value, continues) => setValue(control.path, value, continues), () => resetValues([control.path]), state)));
    }
    return [...$(group).children];
  });
  showValues();
}

/** `follow` gives the new path of a material or light that was chosen. */
function buildPage(follow = path => path) {
  document.title = state.name + " - Lambent";
  $("name").textContent = state.name;
  setSize(state.size);
  for (const group of ["material", "light"]) {
    const select = $(group + "s"), chosen = follow(select.value);
    select.replaceChildren(...files.owners.filter(owner => owner.group === group)
      .map(({label, path}) => new Option(label, path, false, path === chosen)));
  }
  $("looking").hidden = !state.controls.some(control => control.group === "camera");
  $("timeline").hidden = !files.is_animated;
  $("time").max = state.frames > 1 ? state.frames - 1 : 10 * state.fps;
  $("time").value = time * state.fps;
  $("modes").hidden = $("fitting").hidden = !state.has_target;
  buildPanel();
  showQuestions();
  refresh();
}

// The files.
const withValuesByPath = snapshot => ({...snapshot, values: Object.fromEntries(snapshot.values)});

/** A snapshot and the state that goes with it. */
async function fetchFiles(snapshot) {
  const fresh = withValuesByPath(snapshot ?? await ask("snapshot"));
  return [fresh, await ask("state", {time, revision: fresh.revision})];
}

async function followFiles() {
  const [fresh, freshState] = await fetchFiles();
  if (fresh.revision <= files.revision) return;
  const old = files, carried = step => keepingMine(merge(editsOf(step, old), fresh));
  ({changes, questions} = merge(unsavedEdits(), fresh));
  [past, future] = [past.map(carried), future.map(carried)];
  const camera = ({values}) => JSON.stringify(filtered(values, path => path.startsWith("camera.")));
  if (camera(old) !== camera(fresh)) view = {};
  [files, state] = [fresh, freshState];
  closeMessage();
  buildPage(pathFollower(old.owners, fresh.owners));
}

/** Lays edits over some changes. They may have been made for other files than the present ones. */
function takeEdits(edits, kept = changes) {
  const merged = merge([...editsOf(kept, files), ...edits], files);
  questions.push(...merged.questions);
  showQuestions();
  change(merged.changes);
}

/** Ends some questions. Where `next` gives up the user's own values, Undo leads back to them. */
function settle(settled, next) {
  const mine = keepingMine({changes, questions: settled});
  if (JSON.stringify(mine) !== JSON.stringify(next)) changes = mine;
  questions = questions.filter(question => !settled.includes(question));
  showQuestions();
  change(next);
}

function questionNotice(question) {
  const {path, value, theirs} = question;
  const answer = next => settle([question], next);
  const applyAt = place => answer({...changes, [place]: withEdit(changes[place] ?? files.values[place], question)});
  if (theirs !== undefined) {
    return notice("question", `${path} has changed here and in the file.\nYours: ${valueText(withEdit(theirs, question))}\nThe file's: ${valueText(theirs)}`,
                  button("mine", "Keep mine", () => applyAt(path)), button("theirs", "Take the file's", () => answer(changes)));
  }
  const group = question.owners.find(owner => movedTo(owner.path, path) === path)?.group;
  const homes = files.owners.filter(owner => owner.group === group && movedTo(owner.path, path) in files.values);
  const select = element("select", {ariaLabel: "Where the value belongs"}, ...homes.map(owner => new Option(owner.label, owner.path)));
  const moving = homes.length ? [button("move", "Give it to", () => applyAt(movedTo(select.value, path))), select] : [];
  return notice("question", `You set ${path} to ${valueText(value)}, but the files have changed and its place is no longer clear.`,
                ...moving, button("drop", "Drop it", () => answer(changes)));
}

const showQuestions = () => $("questions").replaceChildren(...questions.map(questionNotice));

function offerDraft({time: made, edits, discard}) {
  const merged = merge(edits, files);
  if (isEmpty(merged.changes) && !merged.questions.length) return discard();  // the files have it all by now
  const close = () => {
    discard();
    offer.remove();
  };
  const restore = () => {
    takeEdits(edits);
    close();
  };
  const offer = notice("question", `Unsaved changes from ${new Date(made).toLocaleString()}:\n${edits.map(edit => edit.path).join(", ")}`,
                       button("restore", "Restore", restore), button("discard", "Discard", close));
  $("drafts").append(offer);
}

function showFault(text) {
  if ($("fault").textContent !== text) $("fault").replaceChildren(...text ? [notice("problem", text)] : []);
}

function report(error) {
  if (error instanceof Refusal) {
    say("problem", error.message);
  } else if (error instanceof Disconnected) {
    const kept = isDraftKept ? "Your unsaved changes are kept in this browser, and are offered when you run lambent tune again."
                             : "The browser could not keep your unsaved changes.";
    const list = unsavedEdits().map(({path, value}) => `\n${path}=${JSON.stringify(value)}`).join("");
    showFault("The tuner has ended. " + (list ? kept + list : "Nothing is unsaved."));
  } else if (!(error instanceof Stale)) {  // the next poll mends that
    reportError(error);
  }
}

async function poll() {
  try {
    const {revision, fault, progress} = await ask("poll");
    showFault(fault && "The files do not load, so this is the last scene that did.\n" + fault);
    $("progress").value = progress;
    if (revision !== files.revision) await followFiles();
  } catch (error) {
    report(error);
  }
  setTimeout(() => inTurn(poll), 300);
}

/** `work` as an event handler, with its failures shown. */
const reporting = work => (...args) => work(...args).catch(report);

// A poll during a save would take the saved values for another program's.
let turn = Promise.resolve();
function inTurn(work) {
  turn = turn.then(work).catch(report);
}

// Saving.
function showSaved({written, refused: left, scene_file}, sent) {
  const reasons = Object.entries(left).map(([path, why]) => `Not saved: ${path}${path in sent ? " = " + valueText(sent[path]) : ""}, since ${why}.`);
  const saved = written.length ? `Saved ${written.join(", ")}.` : "No file was changed.";
  if (!reasons.length || !scene_file) return say(reasons.length ? "problem" : "good", [saved, ...reasons].join("\n"));
  say("question", `${state.name} cannot hold all your changes, but a scene file beside it can.`,
      button("scene-file", `Save a scene file, ${scene_file}`, () => inTurn(() => save(true))),
      element("p", {className: "hint"}, [saved, ...reasons].join("\n")));
}

async function save(asSceneFile = false) {
  await followFiles();
  if (!commitFields()) return;
  if (questions.length) return say("problem", "Nothing was saved yet. Answer the questions above, then save again.");
  const sent = changes;
  const answer = await ask("save", request({as_scene_file: asSceneFile})).catch(error => error instanceof Stale ? null : Promise.reject(error));
  if (!answer || answer.has_conflict) return say("problem", "Nothing was saved, since a file changed just then. Save again.");
  const earlier = filtered(files.values, path => path in sent && !(path in answer.refused));
  [files, state] = await fetchFiles(answer.snapshot);
  [past, future] = [past.map(step => ({...earlier, ...step})), []];  // Undo leads back to the values that the files had
  changes = filtered(changes, (path, value) => !(path in earlier && isSame(value, sent[path])));
  buildPage();
  showSaved(answer, sent);
}

// The probe.
let probes = 0;

async function probe() {
  const number = ++probes, {text, material} = await ask("probe", requestAsSeen({pixel: marked}));
  const summary = Math.max(text.lastIndexOf("\npixel ("), 0);
  const column = part => element("pre", {}, ...part.trim().split("\n").map(line => element("div", {}, line)));
  if (number === probes) $("probe").replaceChildren(column(text.slice(summary)), column(text.slice(0, summary)));
  return material;
}

async function pick() {
  const index = await probe(), material = files.owners.find(owner => owner.group === "material" && owner.index === index);
  if (material) {
    $("materials").value = material.path;
    buildPanel();
  } else if (index !== null) {
    say("problem", 'This object has the default material. Give it "material": {} in the scene to tune it.');
  }
}

// Fitting.
const freeable = {camera: "the camera", lights: "the lights"};

/** The values of a poor fit may be worse than the user's, so they are only offered. */
function showFit(answer, edits) {
  const levels = error => rounded(255 * error, 3);
  const lines = [answer.finding.replace(/^./, letter => letter.toUpperCase()) + ".",
                 `The error goes from ${levels(answer.rmse_before)} to ${levels(answer.rmse_after)} levels (RMSE).`];
  const take = () => takeEdits(edits, filtered(changes, path => !(path in answer.values)));
  if (answer.quality !== "poor") {
    take();
    return say("good", [...lines, ...answer.notes].join("\n"));
  }
  const more = Object.keys(freeable).filter(word => !$("free-" + word).checked && answer.suggested_free.some(path => path.startsWith(word)));
  const fitMore = () => {
    for (const word of more) $("free-" + word).checked = true;
    $("fit").click();
  };
  say("problem", [...lines, "Your values are as they were."].join("\n"),
      ...more.length ? [button("free", `Fit ${more.map(word => freeable[word]).join(" and ")} too`, fitMore)] : [],
      button("anyway", "Use the fitted values anyway", take));
}

async function fit() {
  if (!commitFields()) return;
  const before = files, material = files.owners.find(owner => $("free-material").checked && owner.path === $("materials").value);
  const free = Object.keys(freeable).filter(word => $("free-" + word).checked);
  if (!material && !free.length) return say("problem", "Tick what to fit: the material, the camera or the lights.");
  closeMessage();
  setView({});  // the target is held against the scene's camera
  $("fit").hidden = true;
  $("running").hidden = false;
  try {
    const answer = await ask("fit", request({material: material?.index, free}));
    showFit(answer, editsOf(answer.values, before));
  } finally {
    $("fit").hidden = false;
    $("running").hidden = true;
  }
}

function listen() {
  const look = (...move) => setView({...view, ...movedCamera(valueOf, state, ...move)});
  listenToPicture({look, probe: reporting(probe), pick: reporting(pick)});
  choice($("terms"), word => {
    term = word || undefined;
    redraw();
  })("");
  $("time").oninput = event => {
    time = event.target.value / state.fps;
    showValues();
    redraw();
  };
  $("materials").onchange = $("lights").onchange = buildPanel;
  $("undo").onclick = () => travel(past, future);
  $("redo").onclick = () => travel(future, past);
  $("reset").onclick = () => {
    for (const input of invalidFields()) input.revert();
    settle(questions, {});
  };
  addEventListener("change", showValues);  // a field may have become invalid
  $("reset-material").onclick = () => resetValues([...$("material").children].map(row => row.dataset.path));
  $("scene-view").onclick = () => setView({});
  $("keep-view").onclick = () => {
    const kept = {...changes, ...view};
    view = {};
    change(kept);
  };
  $("save").onclick = () => inTurn(() => save());
  $("fit").onclick = reporting(fit);
  $("stop").onclick = reporting(() => post("stop"));
  addEventListener("pointerdown", event => {
    gesture = null;
    if (!$("notices").contains(event.target)) closeNews();
  });
  addEventListener("beforeunload", event => unsavedEdits().length && event.preventDefault());
  addEventListener("keydown", event => {
    if (event.key === "Tab") gesture = null;
    if (event.key === "Escape") closeMessage();
    const name = (event.ctrlKey || event.metaKey) && {z: event.shiftKey ? "redo" : "undo", y: "redo", s: "save"}[event.key.toLowerCase()];
    if (!name) return;
    event.preventDefault();
    if (name === "save" || !event.target.isTypedInto?.()) return $(name).click();
    if (name === "undo") event.target.revert();
  });
}

async function openPage() {
  [files, state] = await fetchFiles();
  time = state.time;
  if (state.has_target) showLayer("target", canvasOf(await post("target")));
  buildPage();
  otherDrafts(files.id).forEach(offerDraft);
  listen();
  await poll();
}

inTurn(openPage);
