// Package caller has moved to package agent.
package caller

import "curator/internal/agent"

// Caller is [agent.Caller].
type Caller = agent.Caller
