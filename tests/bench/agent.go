// SPDX-License-Identifier: GPL-2.0-only

// agent OBJECT [COMMAND...]: an agent in Go. It attaches "light" of mixed.bpf.o, and reads its
// events until the command has ended, or for ever.
package main

import (
	"log"
	"os"
	"os/exec"

	"github.com/cilium/ebpf"
	"github.com/cilium/ebpf/link"
	"github.com/cilium/ebpf/ringbuf"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	var objects struct {
		Light  *ebpf.Program `ebpf:"light"`
		Events *ebpf.Map     `ebpf:"events"`
	}

	must(0, must(ebpf.LoadCollectionSpec(os.Args[1])).LoadAndAssign(&objects, nil))
	hook := must(link.AttachRawTracepoint(link.RawTracepointOptions{Name: "sys_enter", Program: objects.Light}))
	defer hook.Close()
	reader := must(ringbuf.NewReader(objects.Events))

	if len(os.Args) > 2 {
		go func() {
			must(0, exec.Command(os.Args[2], os.Args[3:]...).Run())
			os.Exit(0)
		}()
	}
	for {
		must(reader.Read())
	}
}
