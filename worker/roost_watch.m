function roost_watch(varargin)
    % Roost puts calls of this around each load in a function entry that could overwrite an argument. The first names
    % the arguments that are yet to be used, and the second has no arguments.
    persistent noted
    task = roost_dispatch('task');
    if builtin('isempty', task)
        return
    end
    task.leave_app();
    present = evalin('caller', 'builtin(''who'')');
    if nargin > 0
        noted = struct();
        for name = reshape(intersect(varargin, present), 1, [])
            noted.(name{1}) = evalin('caller', name{1});
        end
    else
        [before, noted] = deal(noted, []);
        for name = reshape(fieldnames(before), 1, [])
            if ~isempty(before.(name{1})) && ~isequaln(before.(name{1}), evalin('caller', name{1}))
                task.enter_app();
                error('roost:overwritten', ['This line overwrites the argument %s before its first use. ' ...
                                            'Name the variables to load, or rename the argument.'], name{1});
            end
        end
    end
    task.enter_app();
end
