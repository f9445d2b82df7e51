//go:build !linux && !darwin && !windows

package quickjs

import "syscall"

func isolation() *syscall.SysProcAttr { return nil }
