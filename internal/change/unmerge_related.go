package change

import (
	"path"
	"slices"

	"curator/internal/library/layout"
	"curator/internal/skillmd"
)

// restoreRelated puts the sources that c takes out of a merge back into each related_skills that named them.
// It goes by entries, because a list is often one line, which any other change to it would put in conflict.
func (b *Builder) restoreRelated(c *Change, merge Landed, follow Follow, isLast bool) {
	returns := func(entry string) bool {
		return isLast || slices.ContainsFunc(c.Copies, func(copied Move) bool {
			names := []string{copied.From, path.Base(copied.From), Name(merge.Before, copied.From)}
			return slices.Contains(names, entry) || layout.Within(entry, copied.To)
		})
	}
	for _, skill := range Touched(merge.Before, merge.After) {
		if layout.IsArchived(skill) || !HasSkill(merge.Before, skill) || !HasSkill(merge.After, skill) {
			continue
		}
		own := skill + "/" + skillmd.FileName
		file := followFile(c.Tree, own, skill, follow)
		if !file.IsRegular() || skill != merge.Into && b.mayEdit(Owner(c.Tree, file.Path)) != nil {
			continue
		}
		data := c.Tree.Read(file.Path)
		before, now := Doc(merge.Before, skill).Related, skillmd.Parse(data).Related
		want := unmergeList(before, Doc(merge.After, skill).Related, now, returns)
		switch {
		case slices.Equal(want, now):
			continue
		case slices.Equal(want, before):
			data = skillmd.CopyList(data, merge.Before.Read(own), "related_skills")
		default:
			data = skillmd.SetList(data, "related_skills", want)
		}
		file.ID = c.Tree.Store().PutBlob(data)
		c.Tree = c.Tree.With(file)
	}
}

// unmergeList gives now the entries that a merge dropped and that return.
// What the merge added in their place goes once all are back.
func unmergeList(before, after, now []string, returns func(entry string) bool) []string {
	var list []string
	hasReturn, isWhole := false, true
	for _, entry := range before {
		wasDropped := !slices.Contains(after, entry)
		switch {
		case wasDropped && returns(entry):
			list, hasReturn = append(list, entry), true
		case slices.Contains(now, entry):
			list = append(list, entry)
		case wasDropped:
			isWhole = false
		}
	}
	if !hasReturn {
		return now
	}
	for _, entry := range now {
		if !slices.Contains(before, entry) && (!isWhole || !slices.Contains(after, entry)) {
			list = append(list, entry)
		}
	}
	return list
}
