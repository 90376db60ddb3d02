package main

import (
	"context"
	"log"
)

func Example() {
	if err := run(context.Background(), "greeter"); err != nil {
		log.Fatal(err)
	}
	// Output:
	// Helps: +100 points, between +36 and +100
	// french fixed
	// spanish fixed
}
