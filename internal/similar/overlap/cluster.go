package overlap

import (
	"container/heap"
	"slices"
)

// A rule says when two sets of skills may join.
type rule struct {
	floor float64
	// everyPair judges a join by its weakest pair, and not by the mean. A pair that is no kin must reach [plainScore].
	everyPair bool
}

// cluster joins linked sets, the closest first, for as long as the rule allows.
// Judging whole sets keeps a chain of neighbours from growing into a group with no subject.
func (s *space) cluster(start [][]int, links []link, r rule) [][]int {
	sets := slices.Clone(start)
	setOf := membership(sets, len(s.skills))
	var waiting queue
	for _, l := range links {
		a, b := s.skills[l.a], s.skills[l.b]
		if l.score >= r.floor && !a.Archived && !b.Archived && a.Class == b.Class {
			waiting = append(waiting, l)
		}
	}
	// Sets only grow, so their sizes tell whether a score is still current.
	scores := map[[4]int]float64{}
	for len(waiting) > 0 {
		l := heap.Pop(&waiting).(link)
		a, b := min(setOf[l.a], setOf[l.b]), max(setOf[l.a], setOf[l.b])
		if a == b || len(sets[a])+len(sets[b]) > maxGroup {
			continue
		}
		key := [4]int{a, b, len(sets[a]), len(sets[b])}
		score, known := scores[key]
		if !known {
			score = s.linkage(sets[a], sets[b], r)
			scores[key] = score
		}
		switch {
		case score < r.floor:
		case score < l.score:
			heap.Push(&waiting, link{l.a, l.b, score})
		default:
			for _, skill := range sets[b] {
				setOf[skill] = a
			}
			sets[a], sets[b] = slices.Concat(sets[a], sets[b]), nil
		}
	}
	return slices.DeleteFunc(sets, func(set []int) bool { return set == nil })
}

func (s *space) linkage(a, b []int, r rule) float64 {
	sum, weakest := 0.0, 1.0
	for _, i := range a {
		for _, j := range b {
			score := s.similarity(i, j)
			sum += score
			if r.everyPair && score < plainScore && !s.areKin(i, j) {
				score = 0
			}
			weakest = min(weakest, score)
		}
	}
	if r.everyPair {
		return weakest
	}
	return sum / float64(len(a)*len(b))
}

// membership maps each of n skills to its place in sets.
func membership(sets [][]int, n int) []int {
	setOf := make([]int, n)
	for set, members := range sets {
		for _, skill := range members {
			setOf[skill] = set
		}
	}
	return setOf
}

// A queue is a heap of links. A slice sorted by [closestFirst] is one already.
type queue []link

func (q queue) Len() int           { return len(q) }
func (q queue) Less(i, j int) bool { return closestFirst(q[i], q[j]) < 0 }
func (q queue) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *queue) Push(l any)        { *q = append(*q, l.(link)) }

func (q *queue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
