package robots_test

import (
	"fmt"

	"github.com/robotsaudit/robotsaudit/analyze/robots"
)

func ExampleParse() {
	file := robots.Parse([]byte(`User-agent: *
Disallow: /private
Allow: /private/press

User-agent: GPTBot/1.0
Disallow: /*
`), robots.RFC9309)

	fmt.Printf("%+v\n", file.Agent("CCBot").Match("/private/a?b=c"))
	for _, agent := range file.Agents() {
		fmt.Println(agent, file.Agent(agent).Policy())
	}
	// Output:
	// {Allowed:false Line:2 Rule:Disallow: /private}
	// * some
	// gptbot all
}

func ExampleDialects() {
	body := []byte("User-agent: *\nDisallow: private/\n")
	for _, dialect := range robots.Dialects() {
		if !robots.Parse(body, dialect).Agent("Googlebot").Match("/private/a").Allowed {
			fmt.Println("disallowed under", dialect)
		}
	}
	// Output: disallowed under google-2018
}

func ExampleFile_Clean() {
	file := robots.Parse([]byte("Clean-param: sid&ref /forum/\n"), robots.Yandex2013)
	fmt.Println(file.Clean("/forum/topic?sid=81&t=5&ref=home"))
	// Output: /forum/topic?t=5 true
}

func ExampleLint() {
	for _, f := range robots.Lint([]byte("User-agent: *\nDisalow: /private\n"), robots.RFC9309) {
		fmt.Println(f.Line, f.Severity, f.Code)
		fmt.Println(f.Message)
	}
	// Output:
	// 2 error misspelt_key
	// "Disalow" is not a key: crawlers ignore the line; write "Disallow"
}
