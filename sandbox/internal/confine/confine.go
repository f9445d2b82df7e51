// Package confine takes from a sandbox child all that it does not need, as far as the system allows.
package confine
