function roost_restore(after, varargin)
    % Roost puts calls of this into its copy of a script, after each statement that could cost it a parameter:
    %   'set', NAME...        it has cleared these, or set them to its own constants; they may be fields
    %   'cleared', NAME...    it has cleared variables, and may mean to end these
    %   'unchanged', NAME...  it may have set anything, and these are yet to be used
    task = roost_dispatch('task');
    if builtin('isempty', task)
        return
    end
    if ~builtin('strcmp', after, 'cleared')
        varargin = varargin(builtin('isfield', task.variables, builtin('regexprep', varargin, '\..*', '')));
        if builtin('isempty', varargin)
            return
        end
    end
    task.leave_app();
    present = evalin('caller', 'builtin(''who'')');
    if strcmp(after, 'cleared')
        for name = reshape(setdiff(fieldnames(task.variables), [present(:); varargin(:)]), 1, [])
            assignin('caller', name{1}, task.variables.(name{1}));
        end
        varargin = {};
    end
    for name = varargin
        fields = regexp(name{1}, '\w+', 'match');
        [is_given, given] = roost_field(task.variables, fields);
        if is_given && ~any(strcmp(fields{1}, present))
            assignin('caller', fields{1}, task.variables.(fields{1}));
        elseif is_given
            variables = struct(fields{1}, {evalin('caller', fields{1})});
            [is_there, found] = roost_field(variables, fields);
            if strcmp(after, 'set')
                variables = setfield(variables, fields{:}, roost_merged(found, given));
                assignin('caller', fields{1}, variables.(fields{1}));
            elseif ~is_there || ~isequaln(found, given)
                task.enter_app();
                error('roost:overwritten', ['This line overwrites the parameter %s before its first use. ' ...
                                            'Have it leave %s alone, or rename the parameter.'], name{1}, name{1});
            end
        end
    end
    task.enter_app();
end

function value = roost_merged(own, given)
    % A struct keeps the script's own fields where the campaign gives none.
    value = given;
    if isstruct(own) && isscalar(own) && isstruct(given) && isscalar(given)
        value = own;
        for field = reshape(fieldnames(given), 1, [])
            [~, found] = roost_field(own, field);
            value.(field{1}) = roost_merged(found, given.(field{1}));
        end
    end
end

function [is_there, value] = roost_field(value, fields)
    for field = fields
        is_there = isscalar(value) && isfield(value, field{1});
        if ~is_there
            value = [];
            return
        end
        value = value.(field{1});
    end
end
