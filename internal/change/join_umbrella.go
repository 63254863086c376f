package change

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"curator/internal/gitstore"
	"curator/internal/skillmd"
)

// Two machines that merge into one umbrella both add at the end of its lists, which is a conflict by lines.
// So the lists are joined as sets.

func joinSets(base, ours, theirs []string) []string {
	joined := slices.Clone(theirs)
	for _, item := range ours {
		if !slices.Contains(joined, item) {
			joined = append(joined, item)
		}
	}
	return slices.DeleteFunc(joined, func(item string) bool {
		return slices.Contains(base, item) && (!slices.Contains(ours, item) || !slices.Contains(theirs, item))
	})
}

// lists are what merges add to in a SKILL.md: the router, the index of format 1, and the default description.
type lists struct{ routes, index, covered []string }

func cutLists(file gitstore.File, store *gitstore.Store) (rest gitstore.File, found lists) {
	if !file.IsRegular() {
		return file, found
	}
	data := store.Blob(file.ID)
	newline := skillmd.Newline(data)
	if names, isDefault := strings.CutPrefix(skillmd.Parse(data).Description, "Covers "); isDefault {
		found.covered = strings.Split(strings.TrimSuffix(names, "."), ", ")
		data = skillmd.SetText(data, "description", covering(nil))
	}
	above, below, _ := strings.Cut(string(data), indexOpening(newline))
	found.index, below = cutLines(below, "- [")
	above, below, _ = strings.Cut(above+below, newline+routerIntro+newline+newline)
	found.routes, below = cutLines(below, "- ")
	file.ID = store.PutBlob([]byte(above + below))
	return file, found
}

func (j *Join) mergeUmbrella(ctx context.Context, base, ours, theirs gitstore.File) (gitstore.File, bool, error) {
	store := j.Base.Store()
	base, was := cutLists(base, store)
	ours, here := cutLists(ours, store)
	theirs, there := cutLists(theirs, store)
	if len(here.routes)+len(there.routes)+len(here.index)+len(there.index) == 0 {
		return gitstore.File{}, false, nil
	}
	merged, clean, err := store.MergeFile(ctx, base, ours, theirs)
	if !clean {
		return merged, false, err
	}
	data := store.Blob(merged.ID)
	if skillmd.Parse(data).Description == covering(nil) {
		data = skillmd.SetText(data, "description", covering(joinSets(was.covered, here.covered, there.covered)))
	}
	newline := skillmd.Newline(data)
	front, body := skillmd.Cut(data)
	if routes := joinSets(was.routes, here.routes, there.routes); len(routes) > 0 {
		body = newline + routerIntro + newline + newline + strings.Join(routes, newline) + newline + body
	}
	if index := joinSets(was.index, here.index, there.index); len(index) > 0 {
		body = strings.TrimSuffix(body, newline) + newline + indexOpening(newline) + strings.Join(index, newline) +
			newline
	}
	merged.ID = store.PutBlob([]byte(front + body))
	return merged, true, nil
}

// mergeManifest fails if the two sides gave one place to different sources.
func (j *Join) mergeManifest(base, ours, theirs gitstore.File) (merged gitstore.File, clean bool) {
	store := j.Base.Store()
	var sides [3]manifest
	var records [3][]string
	byText := map[string]record{}
	for i, file := range []gitstore.File{base, ours, theirs} {
		var err error
		if sides[i], err = parseManifest(store.Blob(file.ID)); err != nil {
			return ours, false
		}
		for _, r := range sides[i].Sources {
			spelled, _ := json.Marshal(r) // It was read as JSON.
			records[i], byText[string(spelled)] = append(records[i], string(spelled)), r
		}
	}
	was, here, there := sides[0], sides[1], sides[2]
	joined := manifest{
		IsNew: here.IsNew || there.IsNew, Overview: here.Overview, Own: cmp.Or(here.Own, there.Own),
		Shared: joinSets(was.Shared, here.Shared, there.Shared),
	}
	if here.Overview == was.Overview {
		joined.Overview = there.Overview
	}
	for _, spelled := range joinSets(records[0], records[1], records[2]) {
		r := byText[spelled]
		if slices.ContainsFunc(joined.Sources, func(other record) bool { return other.Folder == r.Folder }) {
			return ours, false
		}
		joined.Sources = append(joined.Sources, r)
	}
	return joined.fileAt(store, ours.Path), true
}
