//go:build e2e || bench

package agenttest

// Beside returns the same person with another agent than Hermes, in the same home. It makes no skills folder.
func (u *User) Beside(agent Agent) *User {
	other := &User{Agent: agent, Home: u.Home, Project: u.Project, t: u.t}
	drivers[agent].install(other)
	return other
}
