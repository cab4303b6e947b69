function neighbour(varargin)
    % Print all that this task finds, and then run each argument as code.
    global shared
    found = struct('global', shared, 'counts', [count() locked_count() Counter.next()], 'random', [rand() randn()]);
    found.early = getenv('EARLY');
    found.base = evalin('base', 'who()');
    found.appdata = getappdata(0);
    found.preferences = getpref();
    found.last = {lastwarn(), lasterr()};
    found.warnings = warning();
    found.path = path();
    found.folder = pwd();
    found.open = fopen('all');
    found.umask = umask(22);
    found.ode = lsode(@(x, t) -x, 1, [0 5]);
    found.settings = {svd_driver(), save_default_options(), save_precision(), output_precision(), fftw('planner'), ...
                      max_recursion_depth(), spparms(), string_fill_char(), pause('query'), get(0, 'UserData')};
    found.functions = {which('made'), helper(), exist('typed')};
    if ~isempty(getenv('DOUBLE_POOL'))
        found.workers = fetchOutputs(parfevalOnAll(gcp('nocreate'), @() [locked_count() rand()], 1), 'UniformOutput', false);
    end
    [~, found.outside] = system('bash "$ROOST_APP/surroundings.sh"');
    text = strrep(evalc('struct_levels_to_print(9); print_struct_array_contents(true); disp(found)'), getenv('ROOST_SCRATCH'), '');
    fprintf('%s', text);
    put('found.txt', text);
    for k = 1:nargin
        eval(varargin{k});
    end
end
