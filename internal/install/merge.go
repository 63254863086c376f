package install

import (
	"context"
	"slices"

	"curator/internal/change"
	"curator/internal/diff"
	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/internal/history"
	"curator/internal/install/hub"
	"curator/internal/install/records"
	"curator/internal/npxlock"
	"curator/internal/scan"
	"curator/internal/text"
	"curator/repo"
)

// merger is the three-way merge of one skill: the installed version, the local edits and the source's next version.
// Its trees start at the skill's folder.
type merger struct {
	*gate
	result Result
	theirs bool

	triedFetch  bool
	fetchedBase *hub.Bundle
}

func (m *merger) run(ctx context.Context, tx *repo.Tx) error {
	installed, err := records.Installations(ctx, tx.Library, tx.Store, tx.Head)
	if err != nil {
		return err
	}
	skill := tx.Library.At(m.result.Path)
	if skill == nil {
		return hint.Errorf("run it again", "%s went away during the update", m.result.Path)
	}
	was, _ := installationOf(tx.View, skill, installed)
	upstream := treeOf(tx.Store, m.bundle)
	if records.HasHash(upstream, was.Content) && m.bundle.Source.Ref == was.Ref {
		m.result.Status = Current
		return nil
	}
	base, found, err := m.findBase(ctx, tx, was)
	if err != nil {
		return err
	}
	if found && base.ID() == upstream.ID() && m.bundle.Source.Ref == was.Ref {
		m.result.Status = Current
		return nil
	}
	local := tx.WithShippedKeys(tx.Tree.Dir(skill.Path), base)
	versions := []gitstore.Tree{base, local}
	if found && !sameSource(was, m.bundle.Source) {
		// A name that was given here says nothing of a skill elsewhere in the source.
		versions = versions[:1]
	}
	if err := m.checkSameSkill(was, upstream, versions...); err != nil {
		return err
	}
	deltas := slices.DeleteFunc(base.Diff(upstream), func(delta gitstore.Delta) bool {
		return skill.Npx != nil && npxlock.LeavesOut(delta.New.Path) && !local.File(delta.New.Path).Exists()
	})
	merged, conflicts, err := m.threeWay(tx.Store).Apply(ctx, local, deltas)
	if err != nil {
		return err
	}
	if len(conflicts) > 0 {
		m.result.Status, m.result.Patch = Conflict, patch(skill.Path, base, upstream)
		return conflictError(skill.Path, conflicts, found)
	}
	m.result.Patch = patch(skill.Path, local, merged)
	accepted, err := records.AcceptedIDs(ctx, tx.Store, tx.Head)
	if err != nil {
		return err
	}
	if err := m.pass(tx, accepted, &m.result,
		func(report scan.Report) scan.Report { return whatIsNew(report, local, merged) }); err != nil {
		return err
	}
	c, err := tx.Build(change.Intent{
		Action: change.Update, Skills: []string{skill.Path}, Writes: writesFor(skill.Path, local, merged),
	})
	if err != nil {
		return err
	}
	if err := checkName(tx, c); err != nil {
		return err
	}
	in := m.record(tx, skill.Path)
	in.WasContent, in.WasRevision = was.Content, was.Revision
	if in.Kind == records.BundledSource {
		in.WasContent = tx.Library.Manifest[skill.Name]
	}
	if repo.WithoutKeyFiles(merged).ID() != upstream.ID() {
		keepBase(tx, in, upstream)
	}
	m.result.Status, m.result.Lacks = Updated, lacking(tx, skill.Path, m.bundle)
	return m.commit(tx, c, in, &m.result)
}

func (m *merger) threeWay(store *gitstore.Store) change.ThreeWay {
	var winner gitstore.Side
	if m.theirs {
		winner = gitstore.Theirs
	}
	merge := func(ctx context.Context, base, ours, theirs gitstore.File) (gitstore.File, bool, error) {
		// Hermes's installs lose execute bits, which is no edit.
		if ours.ID == theirs.ID && ours.IsRegular() {
			return theirs, true, nil
		}
		merged, clean, err := store.MergeFile(ctx, base, ours, theirs)
		if !clean && m.theirs {
			return theirs, true, err
		}
		return merged, clean, err
	}
	return change.ThreeWay{MergeFile: merge, Winner: func(string) gitstore.Side { return winner }}
}

func conflictError(skill string, files []string, hasBase bool) error {
	next := hint.Run("nothing was changed; make those lines agree, or take the source's files (yours stay in history):",
		"update", skill, "--theirs")
	if !hasBase {
		return next.Errorf("%s has local edits, and the version they were made to is not in history; "+
			"these differ from the source: %s", skill, text.List(files, 10))
	}
	return next.Errorf("%s: the update conflicts with local edits in %s", skill, text.List(files, 10))
}

// whatIsNew keeps the findings that an update must answer for: the source's that the skill does not have yet,
// any that only the merge produces, and every critical one, since accepting it held for the old content only.
func whatIsNew(upstream scan.Report, local, merged gitstore.Tree) scan.Report {
	before := scanTree(local)
	findings := slices.DeleteFunc(upstream.Since(before).Findings, isCritical)
	for _, f := range upstream.Findings {
		if isCritical(f) {
			findings = append(findings, f)
		}
	}
	return scan.NewReport(append(findings, scanTree(merged).Since(before).Since(upstream).Findings...))
}

func isCritical(f scan.Finding) bool { return f.Severity == scan.Critical }

func scanTree(tree gitstore.Tree) scan.Report {
	return scan.Files(scanFiles(tree, "", slices.Collect(tree.Files("", nil))))
}

func writesFor(skill string, before, after gitstore.Tree) (writes []change.Write) {
	for _, delta := range before.Diff(after) {
		file := delta.New
		writes = append(writes, change.Write{
			Path: skill + "/" + file.Path, Data: after.Read(file.Path), Mode: file.Mode, Delete: !file.Exists(),
		})
	}
	return writes
}

// patch reads its files at once, because it is shown after the store has closed.
func patch(skill string, before, after gitstore.Tree) []diff.File {
	files := history.Between(before, after)
	for _, file := range files {
		for _, side := range []*diff.Side{file.Old, file.New} {
			if side != nil {
				data, err := side.Read()
				side.Path, side.Read = skill+"/"+side.Path, func() ([]byte, error) { return data, err }
			}
		}
	}
	return files
}
