// Command plain links no module.
package main

func main() {}
