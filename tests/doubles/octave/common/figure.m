function handle = figure(varargin)
    is_hidden = any(strcmpi(varargin(1:end - 1), 'HandleVisibility') & strcmpi(varargin(2:end), 'off'));
    setenv('DOUBLE_FIGURES', [getenv('DOUBLE_FIGURES') merge(is_hidden, 'h', 'o')]);
    handle = double_figures(numel(getenv('DOUBLE_FIGURES')));
end
