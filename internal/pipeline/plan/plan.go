package plan

import (
	"context"
	"io"
	"net/netip"
	"slices"

	"github.com/robotsaudit/robotsaudit/internal/budget"
	"github.com/robotsaudit/robotsaudit/internal/crawlers"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/usage"
	"github.com/robotsaudit/robotsaudit/internal/store"
	"github.com/robotsaudit/robotsaudit/internal/version"
	"github.com/robotsaudit/robotsaudit/report"
)

// The names of the commands that write an output folder.
const (
	CommandRun    = "run"
	CommandFilter = "filter"
	CommandTrend  = "trend"
)

// A Command says how the plans of one command differ from those of the others.
type Command struct {
	Name  string
	Needs Needs
	// SetDefaults, if set, gives values to those unset flags whose defaults depend on the agents.
	SetDefaults func(o *report.Options, agents, unsetFlags []string)
	// CheckOptions, if set, checks the command's own options and may set others that follow from them.
	// The options that all commands share have been checked and normalized by then.
	CheckOptions func(*report.Options) error
	// Complete, if set, adds what the command's own stages need to a plan whose inputs are listed.
	// What it adds is not hashed, so it must follow from the options and the inputs.
	Complete func(context.Context, Environment, *Plan) error
}

// Needs are what a command asks of the stages that all commands share.
type Needs struct {
	// EveryRow says that the output has every row of the inputs, with or without a URL, and tells nothing of
	// a site that has none.
	EveryRow bool `json:"every_row,omitempty"`
	// BySite says that the command follows sites, and judges no captures. Its inputs are read as those of
	// --robots are, and --max-age has no default.
	BySite bool `json:"by_site,omitempty"`
}

// A Request is what the user asked for.
type Request struct {
	Command string // is the name of a Command
	Inputs  []string
	Options report.Options
	// Copies are sources of robots.txt besides Options.Robots. Their files must be local, with absolute paths.
	Copies []Copy
	Stdin  io.Reader
	// UnsetFlags are the names of the flags that were not given.
	UnsetFlags []string
}

// A Plan is all that a task needs to know.
type Plan struct {
	Hash      string              `json:"hash"`
	Version   string              `json:"version"` // is that of robotsaudit
	Command   string              `json:"command"`
	Needs     Needs               `json:"needs"`
	Options   report.Options      `json:"options"`
	Agents    []string            `json:"agents"` // is empty if the request records are to name the agent
	AgentSets map[string][]string `json:"agent_sets"`
	// Crawlers are those of --crawler, with sets expanded.
	Crawlers []string `json:"crawlers,omitempty"`
	// Addresses and Proxies are as in the manifest.
	Addresses map[string][]netip.Prefix `json:"addresses,omitempty"`
	Proxies   []netip.Prefix            `json:"proxies,omitempty"`
	Inputs    []Input                   `json:"inputs"`
	// ScanEnds gives, for each scan task, the index after its last input.
	ScanEnds      []int `json:"scan_ends"`
	EvaluateTasks int   `json:"evaluate_tasks"`
	// HopTasks is how many tasks share each round of following redirects. It is 0 if the resolve task does them all.
	HopTasks int `json:"hop_tasks,omitempty"`
	// Indexes and Imports give, for each task of their stages, the index of its input.
	Indexes []int `json:"indexes,omitempty"`
	Imports []int `json:"imports,omitempty"`
	// Tables has an entry for each split task.
	Tables []Table `json:"tables,omitempty"`
}

// A Table is an input whose rows are copied to the output.
type Table struct {
	Input     int    `json:"input"`
	File      string `json:"file"`      // is its name in the kept and removed folders
	Decisions string `json:"decisions"` // is its name in the decisions folder
}

// An Environment is what making a plan needs besides the request.
type Environment struct {
	Client *store.Client
	Out    store.Folder
	// PipeFolder is the subfolder of Out that pipes are copied into.
	PipeFolder string
	Notice     func(string)
	// Buffers is the memory for looking into the inputs.
	Buffers *budget.Budget
}

// Plan checks the request, and lists and checks its inputs. A fault in the request itself is a usage error.
func (c *Command) Plan(ctx context.Context, request Request, environment Environment) (*Plan, error) {
	if c.Needs.BySite {
		request.Options.Robots, request.Inputs = request.Inputs, nil
	}
	p := &Plan{Version: version.String(), Command: c.Name, Needs: c.Needs}
	err := checkOriginFiles(&request)
	if err != nil {
		return nil, err
	}
	if len(request.Options.Agent) > 0 {
		if p.Agents, p.AgentSets, err = crawlers.Expand(request.Options.Agent); err != nil {
			return nil, usage.Wrap(err)
		}
		for _, question := range crawlers.Suggestions(p.Agents) {
			environment.Notice(question)
		}
	}
	if c.SetDefaults != nil {
		c.SetDefaults(&request.Options, p.Agents, request.UnsetFlags)
	}
	if request.Options, err = c.normalize(request.Options); err != nil {
		return nil, err
	}
	p.Options = redactOptions(request.Options)
	if p.Crawlers, err = expandCrawlers("--crawler", p.Options.Crawler); err != nil {
		return nil, err
	}
	l := &lister{Environment: environment, plan: p, request: request, seen: map[string]bool{}}
	if err := l.readAddresses(ctx); err != nil {
		return nil, err
	}
	if p.Inputs, err = l.listAll(ctx); err != nil {
		return nil, err
	}
	p.deferImports()
	p.groupTasks()
	p.Hash = p.hash()
	if c.Complete != nil {
		if err := c.Complete(ctx, environment, p); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// WithoutCredentials returns a copy that is safe to store, though perhaps not to run.
func (p *Plan) WithoutCredentials() *Plan {
	safe := *p
	safe.Inputs = slices.Clone(p.Inputs)
	for i := range safe.Inputs {
		in := &safe.Inputs[i]
		in.Entry.Address, in.Base = store.Redact(in.Entry.Address), store.Redact(in.Base)
		in.Copies = slices.Clone(in.Copies)
		for i := range in.Copies {
			in.Copies[i].File.Address = store.Redact(in.Copies[i].File.Address)
		}
	}
	return &safe
}
