//go:build bench

package bench

import (
	"slices"
	"syscall"
	"time"
)

// cost is the median wall time of some work, and the median CPU time, which a busy machine changes less.
type cost struct{ wall, cpu time.Duration }

// costsSideBySide is sideBySide for work that may run in this process.
func costsSideBySide(rounds int, contenders ...func()) []cost {
	walls, cpus := make([][]time.Duration, len(contenders)), make([][]time.Duration, len(contenders))
	for range rounds {
		for i, contender := range contenders {
			start, used := time.Now(), cpuTime()
			contender()
			walls[i], cpus[i] = append(walls[i], time.Since(start)), append(cpus[i], cpuTime()-used)
		}
	}
	costs := make([]cost, len(contenders))
	for i := range costs {
		slices.Sort(walls[i])
		slices.Sort(cpus[i])
		costs[i] = cost{wall: walls[i][rounds/2], cpu: cpus[i][rounds/2]}
	}
	return costs
}

// cpuTime is what this process and its finished children have used.
func cpuTime() time.Duration {
	var total time.Duration
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		_ = syscall.Getrusage(who, &usage) // It fails only on a wrong argument.
		total += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	return total
}
