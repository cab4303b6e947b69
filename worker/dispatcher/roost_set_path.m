function app = roost_set_path(app)
    % A folder with a function of the same name as one of the engine's is in reach only while the app's code runs.
    % A compiled app's path is fixed, and it is not built if it has one that is called here.
    [app.hides_engine, app.path] = deal(false, '');
    if ~isdeployed()
        [first, last, ~, tops] = roost_search_path(app.root);
        app.hiding = tops(cellfun(@(folder) roost_has_any(roost_functions_in(folder)), tops));
        if roost_has_any({app.entry})  % it may lie in a subfolder
            app.hiding = first;
        end
        app.hiding = unique(app.hiding(ismember(app.hiding, first)));
        app.hides_engine = ~isempty(app.hiding);
        app.elsewhere = [getenv('ROOST_SCRATCH') '/logs'];
        [app.get_path, app.rmpath] = deal(@path, @rmpath);  % MATLAB binds a handle now, and Octave when it is called
        if roost_on_octave()
            [app.get_path, app.rmpath] = deal(@() builtin('path'), @(varargin) builtin('rmpath', varargin{:}));
        end
        if ~isempty(last)
            addpath(last{:}, '-end');
        end
        pool = [app.root '/roost_worker/.pool'];
        if exist(pool, 'dir') && ~isempty(which('parpool'))  % code asks for parpool to learn whether it may use a pool
            addpath(pool);
        end
        addpath([app.root '/roost_worker'], first{:});
        app.path = app.get_path();
    end
    roost_leave_from_task_folder(app);
end

function names = roost_functions_in(folder)
    names = {};
    if exist(folder, 'dir')
        names = regexp(roost_joined(roost_list(folder)), '(?<=/)\w+(?=\.(m|p|mlx|oct|mex\w*)/)', 'match');
    end
end

function roost_answer = roost_has_any(roost_names)
    roost_answer = false;
    for roost_name = roost_names
        roost_answer = roost_answer || exist(roost_name{1}, 'builtin') || any(exist(roost_name{1}, 'file') == [2 3 6]);
    end
end

function roost_enter_app(app)
    roost_switch(app, 1);
end

function roost_leave_app(app)
    roost_switch(app, 0);
end

function roost_switch(app, enters)
    % It keeps the path and the folder that the app has given itself.
    persistent inside
    if ~app.hides_engine || enters == builtin('isempty', inside)
        return
    elseif enters
        addpath(inside{1});
        builtin('cd', inside{2});
        inside = [];
    else
        inside = {app.get_path(), builtin('pwd')};
        builtin('cd', app.elsewhere);
        app.rmpath(app.hiding{:});
    end
end

function roost_in_app(app, step)
    % The next step starts in the task's folder again.
    roost_enter_app(app);
    step();
    roost_leave_from_task_folder(app);
end

function roost_leave_from_task_folder(app)
    if app.hides_engine
        builtin('cd', app.folder);
    else
        cd(app.folder);
    end
    roost_leave_app(app);
end
