// Prints the best device, through the C API.
// CGO_CFLAGS=-IPREFIX/include CGO_LDFLAGS="-LPREFIX/lib -Wl,-rpath,PREFIX/lib" go run select.go
package main

// #cgo LDFLAGS: -lsonde
// #include <sonde/sonde.h>
import "C"

import (
	"errors"
	"fmt"
	"log"
	"unsafe"
)

func check(failure *C.sonde_error) error {
	if failure == nil {
		return nil
	}
	defer C.sonde_free(unsafe.Pointer(failure))
	return errors.New(C.GoString(failure.message))
}

func printBest() error {
	var registry *C.sonde_registry
	if err := check(C.sonde_open(nil, &registry)); err != nil {
		return err
	}
	defer C.sonde_close(registry)

	var selected *C.sonde_devices
	if err := check(C.sonde_select(registry, nil, nil, &selected)); err != nil {
		return err
	}
	defer C.sonde_devices_free(selected)
	best := C.sonde_devices_at(selected, 0)
	fmt.Println(C.GoString(best.id), C.GoString(best.name))
	return nil
}

func main() {
	if err := printBest(); err != nil {
		log.Fatal(err)
	}
}
