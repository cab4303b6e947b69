function answer = roost_is_plain(app)
    % Octave's `which` loads what it finds, which no task may notice.
    names = regexp(app.other_names, '\S+', 'match');
    if app.forks
        child = roost_fork();
        if child == 0
            builtin('exit', double(~roost_all_in_app(app.root, names)));
        end
        answer = roost_wait_for_fork(child) == 0;
    else
        answer = roost_all_in_app(app.root, names);
    end
end

function roost_answer = roost_all_in_app(roost_root, roost_names)
    % Whether none of these words of the code is a function from outside it. `which` would also find variables here.
    roost_app = [roost_root '/'];
    roost_answer = true;
    for roost_name = roost_names
        try
            roost_file = which(roost_name{1});
            roost_answer = strncmp(roost_file, roost_app, numel(roost_app)) || ...
                           (isempty(roost_file) && ~exist(roost_name{1}, 'builtin'));
        catch
            roost_answer = false;
        end
        if ~roost_answer
            return
        end
    end
end

function answer = roost_has_code(names)
    % Code among a task's inputs, or that it has written, is not known to be plain.
    answer = ~isempty(regexp(roost_joined(names), '/[+@]|\.(m|p|mlx|mlapp|oct|mex\w*)/', 'once'));
end
