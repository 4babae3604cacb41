// Carries the user's edits over to files that have changed under them.
//
// `files` is a snapshot from the server. An edit is {path, value, was, owners}: `was` is the value that the files had
// when it was made, and `owners` are their materials and lights.

const ownerOf = path => path.slice(0, Math.max(path.lastIndexOf("."), 0));
const componentsOf = value => Array.isArray(value) ? value : [value];
const shapedLike = (value, components) => Array.isArray(value) ? components : components[0];
export const isSame = (a, b) => String(a) === String(b);

/** The edit's path, with another owner. */
export const movedTo = (owner, path) => owner + path.slice(ownerOf(path).length);

// What an owner is recognised by, the surest first. A path with an index says nothing, since an insertion shifts it.
const clues = [
  {of: owner => owner.is_named && owner.path},
  {of: owner => owner.place + owner.look, pairsTwins: true},
  {of: owner => owner.place},
  {of: owner => owner.look},
];

function groupedBy(clue, owners) {
  const groups = new Map();
  for (const owner of [...owners].filter(clue.of)) {
    const key = owner.group + clue.of(owner);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(owner);
  }
  return groups;
}

/** A function from a path among the owners `before` to its path among those `after`, or to null where that is in doubt. */
export function pathFollower(before, after) {
  const paths = new Map(before.map(owner => [owner.path, null]));
  const unpaired = {before: new Set(before), after: new Set(after)};
  for (const clue of clues) {
    const candidates = groupedBy(clue, unpaired.after);
    for (const [key, owners] of groupedBy(clue, unpaired.before)) {
      const partners = candidates.get(key) ?? [];
      if (partners.length !== owners.length || (owners.length > 1 && !clue.pairsTwins)) continue;
      owners.forEach((owner, i) => {
        paths.set(owner.path, partners[i].path);
        unpaired.before.delete(owner);
        unpaired.after.delete(partners[i]);
      });
    }
  }
  return path => {
    if (paths.has(path)) return paths.get(path);
    if (!paths.has(ownerOf(path))) return path;  // it is the scene's or the camera's
    const owner = paths.get(ownerOf(path));
    return owner && movedTo(owner, path);
  };
}

export function editsOf(changes, files) {
  return Object.entries(changes).map(([path, value]) => ({path, value, was: files.values[path], owners: files.owners}));
}

/** `base`, with those components that the edit changes. */
export function withEdit(base, {value, was}) {
  const [mine, old] = [value, was].map(componentsOf);
  return shapedLike(value, componentsOf(base).map((component, i) => mine[i] === old[i] ? component : mine[i]));
}

/** The edit as two: one of the components that both sides have changed in different ways, and one of the others. */
function splitByConflict(edit, theirs) {
  const [mine, old, other] = [edit.value, edit.was, theirs].map(componentsOf);
  const conflicts = i => other[i] !== old[i] && other[i] !== mine[i];
  const only = test => ({...edit, value: shapedLike(edit.value, mine.map((component, i) => test(i) ? component : old[i]))});
  return [only(conflicts), only(i => !conflicts(i))];
}

/**
 * Lays the edits over `files`, component by component. Returns the `changes` by path, and the `questions`: the edits
 * that only the user can settle. A question has `theirs`, the files' value, unless its path has gone.
 */
export function merge(edits, files) {
  const changes = {}, questions = [];
  const followers = new Map([...new Set(edits.map(edit => edit.owners))].map(owners => [owners, pathFollower(owners, files.owners)]));
  for (const edit of edits) {
    const path = followers.get(edit.owners)(edit.path), theirs = files.values[path];
    if (theirs === undefined) {
      questions.push({...edit, theirs});
      continue;
    }
    const [conflicting, agreed] = splitByConflict({...edit, path, owners: files.owners}, theirs);
    if (!isSame(conflicting.value, edit.was)) questions.push({...conflicting, theirs});
    const value = withEdit(changes[path] ?? theirs, agreed);
    if (!isSame(value, theirs)) changes[path] = value;
  }
  return {changes, questions};
}

/** The `changes`, with each conflict among the `questions` settled for the user's value. */
export function keepingMine({changes, questions}) {
  const kept = {...changes};
  for (const question of questions.filter(({theirs}) => theirs !== undefined)) {
    kept[question.path] = withEdit(kept[question.path] ?? question.theirs, question);
  }
  return kept;
}
