package main

import (
	"errors"
	"path/filepath"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
)

// bundleEmbeds writes the embeds' scripts and frames, and the guide that is made of embeds. The two scripts that other
// sites load are classic ones, since a module from another origin would need CORS.
func bundleEmbeds() error {
	options := func(format api.Format, entries ...api.EntryPoint) api.BuildOptions {
		options := siteOptions(entries)
		options.Format, options.Plugins = format, []api.Plugin{stylesAsText()}
		return options
	}
	return errors.Join(
		bundle(options(api.FormatIIFE,
			api.EntryPoint{InputPath: "web/embed/main.ts", OutputPath: "embed"},
			api.EntryPoint{InputPath: "web/embed/editor.ts", OutputPath: "embed-editor"},
		)),
		bundle(options(api.FormatESModule,
			api.EntryPoint{InputPath: "web/embed/embed.html", OutputPath: "embed"},
			api.EntryPoint{InputPath: "web/embed/frame.ts", OutputPath: "embed-frame"},
			api.EntryPoint{InputPath: "web/embed/style/frame.css", OutputPath: "embed-frame"},
			api.EntryPoint{InputPath: "web/embed/engine.html", OutputPath: "embed-engine"},
			api.EntryPoint{InputPath: "web/embed/engine-frame.ts", OutputPath: "embed-engine"},
			api.EntryPoint{InputPath: "web/guide/guide.html", OutputPath: "guide"},
			api.EntryPoint{InputPath: "web/guide/guide.css", OutputPath: "guide"},
		)),
	)
}

// stylesAsText makes an import of "NAME.css?text" give that sheet, bundled, as a string for a shadow root.
func stylesAsText() api.Plugin {
	const namespace = "styles"
	return api.Plugin{Name: namespace, Setup: func(build api.PluginBuild) {
		build.OnResolve(api.OnResolveOptions{Filter: `\.css\?text$`}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
			path := filepath.Join(args.ResolveDir, strings.TrimSuffix(args.Path, "?text"))
			return api.OnResolveResult{Path: path, Namespace: namespace}, nil
		})
		build.OnLoad(api.OnLoadOptions{Filter: ".", Namespace: namespace}, func(args api.OnLoadArgs) (api.OnLoadResult, error) {
			result := api.Build(api.BuildOptions{EntryPoints: []string{args.Path}, Bundle: true, MinifyWhitespace: true})
			if len(result.Errors) > 0 {
				return api.OnLoadResult{Errors: result.Errors}, nil
			}
			text := string(result.OutputFiles[0].Contents)
			return api.OnLoadResult{Contents: &text, Loader: api.LoaderText, Warnings: result.Warnings}, nil
		})
	}}
}
