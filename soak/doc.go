// Package soak holds the checks that take minutes or need outside data. Its tests have the
// build tag soak, and .ci/soak runs them.
package soak
