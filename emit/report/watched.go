package report

// Watched is what one run showed of the accesses of a loop that stays serial. It proves nothing about other inputs.
type Watched struct {
	// Finding is one of [FoundDependence], [FoundNone] and [FoundUnknown].
	Finding string `json:"finding"`
	// Message says what was seen, and in how much of the run.
	Message string `json:"message"`
	// Variable and Accesses describe a dependence. The earlier access comes first.
	Variable string          `json:"variable,omitempty"`
	Accesses []WatchedAccess `json:"accesses,omitempty"`
	// Assertions are the lines that, put above the loop, give it threads. Hint says when they are true, or why
	// there are none.
	Assertions []string `json:"assertions,omitempty"`
	Hint       string   `json:"hint,omitempty"`
	// Runs and Iterations count what was watched. Complete is set if that is all there was.
	Runs       int64 `json:"runs"`
	Iterations int64 `json:"iterations"`
	Complete   bool  `json:"complete"`
}

// The findings of [Watched].
const (
	FoundDependence = "dependence"
	FoundNone       = "none"
	// FoundUnknown means that the loop could not be watched, or that too little of it was.
	FoundUnknown = "unknown"
)

// WatchedAccess is one end of a dependence that happened.
type WatchedAccess struct {
	Path string `json:"path"`
	Line int    `json:"line"`
	// Iteration counts from 1, whatever the loop's index does. It is 0 for an access after the loop.
	Iteration int64 `json:"iteration"`
	Write     bool  `json:"write"`
}
