// Package integration holds the tests of the real manager against a real control
// plane, in a folder for each subject. What they share is in test/internal/fixture.
package integration
