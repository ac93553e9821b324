package main

import (
	"errors"
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/usage"
	"github.com/robotsaudit/robotsaudit/internal/store"
)

// addStoreFlags adds the flags that say how servers are asked. They never change a result.
func addStoreFlags(cmd *cobra.Command, config *store.Config) {
	flags := cmd.Flags()
	flags.BoolVar(&config.Anonymous, "anonymous", false, "send S3 requests unsigned, for public buckets")
	flags.BoolVar(&config.RequesterPays, "requester-pays", false, "accept the charges of requester-pays S3 buckets")
	flags.Var((*retries)(&config.Attempts), "retries",
		"repeat a failed request up to `N` times (default: by the failure; 999 for a busy server)")
}

// storeWords returns the flags that give another process the same configuration.
func storeWords(config store.Config) (words []string) {
	if config.Anonymous {
		words = append(words, "--anonymous")
	}
	if config.RequesterPays {
		words = append(words, "--requester-pays")
	}
	if config.Attempts > 0 {
		words = append(words, "--retries", (*retries)(&config.Attempts).String())
	}
	return words
}

// retries is a flag that holds a number of attempts, which is one more than the user writes. So 0 is the default.
type retries int

func (r *retries) Type() string { return "int" }

func (r *retries) String() string { return strconv.Itoa(max(0, int(*r)-1)) }

func (r *retries) Set(text string) error {
	n, err := strconv.ParseUint(text, 10, 30)
	if err != nil {
		return errors.New("write a whole number, or 0 for no retries")
	}
	*r = retries(n + 1)
	return nil
}

// addArchivesFlag adds --archives, whose value is for checkArchivesFolder.
func addArchivesFlag(cmd *cobra.Command, folder *string) {
	cmd.Flags().StringVar(folder, "archives", "", "local `folder` that holds the archives now")
}

func checkArchivesFolder(folder string) error {
	if info, err := os.Stat(folder); folder != "" && (err != nil || !info.IsDir()) {
		return usage.Errorf("--archives %s is not a local folder", store.Redact(folder))
	}
	return nil
}

// newStoreClient returns a client that prints its notices.
func newStoreClient(cmd *cobra.Command, config store.Config) *store.Client {
	config.Notice = func(text string) { warn(cmd, "%s", text) }
	return store.NewClient(config)
}
