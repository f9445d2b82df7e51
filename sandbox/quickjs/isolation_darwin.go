package quickjs

import "syscall"

func isolation() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
