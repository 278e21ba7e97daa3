package catalogue

// Mirroring lists what a hub says of its managed clusters.
type Mirroring struct{}
