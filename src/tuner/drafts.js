// Unsaved edits in the browser's storage. Each tab has one draft for its scene.
const tab = crypto.randomUUID();
const prefixOf = sceneId => `lambent-draft-1/${sceneId}/`;

// A tab holds the lock of its name for as long as it is open.
navigator.locks.request(tab, () => new Promise(() => {}));

/** Removes a draft, unless its tab is still open or has changed it since it was `text`. */
const discardDraft = (key, text) => navigator.locks.request(key.split("/").at(-1), {ifAvailable: true}, lock => {
  if (lock && localStorage.getItem(key) === text) localStorage.removeItem(key);
});

/** Returns whether the browser has kept them. */
export function keepDraft(sceneId, edits) {
  const ownerLists = [...new Set(edits.map(edit => edit.owners))];
  const draft = {time: Date.now(), ownerLists, edits: edits.map(edit => ({...edit, owners: ownerLists.indexOf(edit.owners)}))};
  try {
    if (edits.length) localStorage.setItem(prefixOf(sceneId) + tab, JSON.stringify(draft));
    else localStorage.removeItem(prefixOf(sceneId) + tab);
    return true;
  } catch {
    return false;  // the storage is full, or turned off
  }
}

/** Those of other tabs and earlier runs, each as {time, edits, discard}. */
export function otherDrafts(sceneId) {
  try {
    return Object.keys(localStorage).filter(key => key.startsWith(prefixOf(sceneId)) && !key.endsWith(tab)).map(key => {
      const text = localStorage.getItem(key), {time, ownerLists, edits} = JSON.parse(text);
      return {time, edits: edits.map(edit => ({...edit, owners: ownerLists[edit.owners]})), discard: () => discardDraft(key, text)};
    });
  } catch {
    return [];
  }
}
