//go:build bench

package bench

import (
	"os/exec"
	"slices"
	"syscall"
	"testing"
	"time"
)

// timing is the median wall time of a command, and the most memory that any one of its processes took.
// Linux starts a child's peak at its parent's, so the memory is an upper bound.
type timing struct {
	median time.Duration
	// cpu is the mean processor time, with that of its children.
	cpu    time.Duration
	peakMB float64
}

// sideBySide times the contenders in turn, round after round, so that a busy moment hits them alike.
// A contender does its set-up, which is not timed, and returns the command to time.
func sideBySide(b *testing.B, rounds int, contenders ...func() *exec.Cmd) []timing {
	b.Helper()
	timings := make([]timing, len(contenders))
	samples := make([][]time.Duration, len(contenders))
	for range rounds {
		for i, contender := range contenders {
			cmd := contender()
			start := time.Now()
			out, err := cmd.CombinedOutput()
			samples[i] = append(samples[i], time.Since(start))
			if err != nil {
				b.Fatalf("%s: %v\n%s", cmd, err, out)
			}
			timings[i].cpu += (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()) / time.Duration(rounds)
			if usage, ok := cmd.ProcessState.SysUsage().(*syscall.Rusage); ok {
				timings[i].peakMB = max(timings[i].peakMB, float64(usage.Maxrss)/1024)
			}
		}
	}
	for i := range samples {
		slices.Sort(samples[i])
		timings[i].median = samples[i][rounds/2]
	}
	return timings
}

// reportRatio prints how many times longer slow took than fast, under a name with no spaces.
func reportRatio(b *testing.B, name string, slow, fast time.Duration) {
	b.Helper()
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(slow)/float64(fast), name)
	b.Logf("%s: %v / %v", name, slow.Round(100*time.Microsecond), fast.Round(100*time.Microsecond))
}
