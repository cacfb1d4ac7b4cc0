package transform

import "github.com/restructure/restructure/transform/internal/kernel"

// Kernel is a new routine that runs the packed products of some nests.
type Kernel = kernel.Routine

// KernelPurpose is what the marker above a [Kernel] says.
const KernelPurpose = kernel.Purpose
