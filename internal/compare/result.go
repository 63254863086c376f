package compare

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
)

// Verdict says how version B did against version A.
type Verdict string

// The verdicts.
const (
	Better  Verdict = "better"
	Worse   Verdict = "worse"
	Unclear Verdict = "unclear"
)

// significance is the chance below which a difference is called real.
const significance = 0.05

// Result is what a comparison measured. Rates run from 0 to 1, and every eval weighs the same.
type Result struct {
	Versions [2]Score    `json:"versions"`
	Evals    []EvalScore `json:"evals"`
	// Difference is B's pass rate less A's. Chance is how often shuffling the answers between them gives one as large.
	Difference float64 `json:"difference"`
	Chance     float64 `json:"p_value"`
	Verdict    Verdict `json:"verdict"`
	Runs       int     `json:"runs"`
	// Pairs counts the evals, run by run, for which both versions were graded. Only these are scored.
	Pairs    int      `json:"pairs"`
	Ungraded int      `json:"ungraded"`
	Models   []string `json:"models"`
	Calls    int      `json:"calls"`
	Tokens   int      `json:"tokens"`
	// Setback says why an answer is missing, if one is.
	Setback error `json:"-"`
}

// Score is how one version did.
type Score struct {
	Label    string  `json:"label"`
	Skill    string  `json:"skill"`
	PassRate float64 `json:"pass_rate"`
	// Spread is the standard deviation of the pass rate between runs, or nil with fewer than two.
	Spread *float64 `json:"spread"`
	// Tokens is the mean cost of an answer, without its grading.
	Tokens int `json:"tokens_per_answer"`
	// Unanswered counts replies that were empty, cut off or never came. They fail every expectation.
	Unanswered int `json:"unanswered"`
}

// EvalScore is how both versions did on one eval.
type EvalScore struct {
	ID           string             `json:"id"`
	Prompt       string             `json:"prompt"`
	PassRates    [2]float64         `json:"pass_rates"`
	Pairs        int                `json:"pairs"`
	Expectations []ExpectationScore `json:"expectations"`
}

// ExpectationScore counts the answers of each version that met an expectation.
type ExpectationScore struct {
	Text   string `json:"text"`
	Passed [2]int `json:"passed"`
}

func (t trial) rate() float64 {
	met := 0
	for _, passed := range t.passed {
		if passed {
			met++
		}
	}
	return float64(met) / float64(len(t.passed))
}

func (p Plan) sumUp(all []pair, t *tester) Result {
	r := Result{
		Runs: p.Runs, Verdict: Unclear, Chance: 1, Calls: t.calls,
		Tokens: t.usage.Total(), Evals: []EvalScore{}, Setback: t.setback,
	}
	r.Models = append([]string{}, slices.Sorted(maps.Keys(t.models))...)
	var scored []pair
	for _, both := range all {
		for _, side := range both.sides {
			if side.done && side.passed == nil {
				r.Ungraded++
			}
		}
		if both.sides[0].passed != nil && both.sides[1].passed != nil {
			scored = append(scored, both)
		}
	}
	r.Pairs = len(scored)
	byEval := groupBy(scored, func(both pair) int { return both.eval })
	for _, pairs := range byEval {
		r.Evals = append(r.Evals, scoreEval(p.evals[pairs[0].eval], pairs))
	}
	for side, v := range p.Versions {
		r.Versions[side] = scoreVersion(scored, side)
		r.Versions[side].Label, r.Versions[side].Skill = v.Label, v.Skill
		r.Versions[side].PassRate = mean(r.Evals, func(e EvalScore) float64 { return e.PassRates[side] })
	}
	r.Difference = r.Versions[1].PassRate - r.Versions[0].PassRate
	if len(scored) > 0 {
		r.Chance = chance(byEval, r.Difference)
	}
	// Answers from two models would differ for a reason other than the skill.
	if r.Chance < significance && len(r.Models) == 1 {
		r.Verdict = Worse
		if r.Difference > 0 {
			r.Verdict = Better
		}
	}
	return r
}

func scoreEval(e eval, pairs []pair) EvalScore {
	score := EvalScore{
		ID: e.id, Prompt: e.task, Pairs: len(pairs), Expectations: make([]ExpectationScore, len(e.expectations)),
	}
	for side := range score.PassRates {
		score.PassRates[side] = passRate(pairs, side)
		for i, expectation := range e.expectations {
			score.Expectations[i].Text = expectation
			for _, both := range pairs {
				if both.sides[side].passed[i] {
					score.Expectations[i].Passed[side]++
				}
			}
		}
	}
	return score
}

func scoreVersion(pairs []pair, side int) Score {
	score := Score{
		Tokens: int(math.Round(mean(pairs, func(both pair) float64 { return float64(both.sides[side].tokens) }))),
	}
	for _, both := range pairs {
		if both.sides[side].unanswered {
			score.Unanswered++
		}
	}
	runs := groupBy(pairs, func(both pair) int { return both.run })
	if n := float64(len(runs)); n > 1 {
		centre := mean(runs, func(run []pair) float64 { return passRate(run, side) })
		squares := mean(runs, func(run []pair) float64 { gap := passRate(run, side) - centre; return gap * gap })
		score.Spread = new(math.Sqrt(squares * n / (n - 1)))
	}
	return score
}

// chance is a two-sided permutation test: were the versions alike, each eval's answers could be dealt to either.
// It assumes no bell curve, which a handful of passes and fails would not have.
func chance(byEval [][]pair, observed float64) float64 {
	const shuffles, rounding = 10_000, 1e-9
	random := rand.New(rand.NewPCG(1, 1)) // The same grades always give the same verdict.
	var pools [][]float64
	for _, pairs := range byEval {
		var pool []float64
		for _, both := range pairs {
			pool = append(pool, both.sides[0].rate(), both.sides[1].rate())
		}
		pools = append(pools, pool)
	}
	asLarge := 0
	for range shuffles {
		difference := mean(pools, func(pool []float64) float64 {
			random.Shuffle(len(pool), func(i, j int) { pool[i], pool[j] = pool[j], pool[i] })
			itself := func(rate float64) float64 { return rate }
			return mean(pool[:len(pool)/2], itself) - mean(pool[len(pool)/2:], itself)
		})
		if math.Abs(difference) >= math.Abs(observed)-rounding {
			asLarge++
		}
	}
	return float64(asLarge+1) / (shuffles + 1)
}

func passRate(pairs []pair, side int) float64 {
	return mean(pairs, func(both pair) float64 { return both.sides[side].rate() })
}

func mean[T any](items []T, value func(T) float64) float64 {
	sum := 0.0
	for _, item := range items {
		sum += value(item)
	}
	return sum / float64(max(len(items), 1))
}

// groupBy returns the groups in the order of their keys.
func groupBy(pairs []pair, key func(pair) int) [][]pair {
	byKey := map[int][]pair{}
	for _, both := range pairs {
		byKey[key(both)] = append(byKey[key(both)], both)
	}
	var groups [][]pair
	for _, k := range slices.Sorted(maps.Keys(byKey)) {
		groups = append(groups, byKey[k])
	}
	return groups
}
