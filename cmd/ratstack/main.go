// Command ratstack runs the starter app.
package main

import "github.com/ratstack/ratstack/starter"

func main() { starter.App().Main() }
