package consolidate

import (
	"cmp"
	"fmt"
	"slices"

	"curator/consolidate/judge"
	"curator/internal/change"
	"curator/internal/llm"
	"curator/internal/text"
)

// Short groups share a conversation, which spares calls. Past these limits a correction would send too much again.
const (
	maxBatchGroups = 3
	maxBatchTokens = 12_000
)

// editTasks puts the full text of every group before the model, in conversations that have this much room.
func (pl *planner) editTasks(room int) (tasks []judge.Task) {
	room = room * 2 / 3 // The numbers of the blocks, the plan and a correction need the rest.
	slices.SortFunc(pl.groups, func(a, b group) int { return cmp.Compare(slices.Min(a.skills), slices.Min(b.skills)) })
	var readable []group
	for _, g := range pl.groups {
		for _, part := range pack(g.skills, pl.textTokens, room, len(g.skills)) {
			if len(part) > 1 {
				readable = append(readable, group{part, g.why})
				continue
			}
			others := slices.DeleteFunc(slices.Clone(g.skills), func(skill string) bool { return skill == part[0] })
			pl.leaveAlone(part, fmt.Errorf("%s is too long for the model to read beside %s; "+
				"raise context_length, or use curator merge", part[0], text.List(others, 3)))
		}
	}
	size := func(g group) (tokens int) {
		for _, skill := range g.skills {
			tokens += pl.textTokens(skill)
		}
		return tokens
	}
	for _, batch := range pack(readable, size, min(room, maxBatchTokens), maxBatchGroups) {
		tasks = append(tasks, pl.editTask(batch...)...)
	}
	return tasks
}

func (pl *planner) textTokens(skill string) int { return llm.EstimateTokens(pl.docs[skill].Body) }

// pack puts each item in the first part that has room for it. One that is too large for any is a part of its own.
func pack[Item any](items []Item, sizeOf func(Item) int, room, maxItems int) (parts [][]Item) {
	var free []int
	for _, item := range items {
		size := sizeOf(item)
		i := slices.IndexFunc(free, func(left int) bool { return size <= left })
		if i < 0 {
			i = len(parts)
			parts, free = append(parts, nil), append(free, room)
		}
		parts[i] = append(parts[i], item)
		free[i] -= size
		if len(parts[i]) == maxItems {
			free[i] = -1
		}
	}
	return parts
}

// splitTasks gives each of several groups a conversation, and a lone one two. It gives none if that is too small.
func (pl *planner) splitTasks(batch []group) (tasks []judge.Task) {
	if len(batch) == 1 {
		skills, why := batch[0].skills, batch[0].why
		if len(skills) < 4 {
			return nil
		}
		batch = []group{{skills[:len(skills)/2], why}, {skills[len(skills)/2:], why}}
	}
	for _, g := range batch {
		tasks = append(tasks, pl.editTask(g)...)
	}
	return tasks
}

// editTask returns the conversation about some groups, or none if their text cannot be shown.
func (pl *planner) editTask(batch ...group) []judge.Task {
	e := &editor{planner: pl, batch: batch}
	for _, g := range batch {
		// The numbers start with the skill that is most likely to stay.
		e.skills = append(e.skills, slices.SortedStableFunc(slices.Values(g.skills), func(a, b string) int {
			return change.CountSources(pl.tree, b) - change.CountSources(pl.tree, a)
		})...)
	}
	in := change.Intent{Skills: e.skills}
	if change.CountSources(pl.tree, e.skills[0]) > 0 {
		in.Into = e.skills[0]
	}
	var err error
	e.shown, err = change.NewOutline(pl.tree, in)
	if err != nil {
		pl.leaveAlone(e.skills, err)
		return nil
	}
	keepRepeatsWithin(batch, e.shown.Blocks)
	for _, skill := range e.skills {
		pl.unread[skill] = true
	}
	return []judge.Task{e.task()}
}

// keepRepeatsWithin makes a block repeat only one of its own group, since no other can stand in for it.
func keepRepeatsWithin(batch []group, blocks []change.Block) {
	for _, g := range batch {
		firsts := map[int]int{}
		for i, block := range blocks {
			if slices.Contains(g.skills, block.Skill) {
				words := cmp.Or(block.Repeats, block.Number)
				blocks[i].Repeats = firsts[words]
				firsts[words] = cmp.Or(firsts[words], block.Number)
			}
		}
	}
}
