function roost_restore(after, varargin)
    % Roost puts calls of this into its copy of a script, after each statement that could cost it a parameter:
    %   'set', NAME...        it has cleared these, or set them to its own constants; they may be fields
    %   'cleared', NAME...    it has cleared variables, and may mean to end these
    %   'unchanged', NAME...  it may have set anything, and these are yet to be used
    % In a function entry, they stand around each load that could overwrite an argument:
    %   'note', NAME...       these are yet to be used
    %   'loaded'              as 'unchanged', of those that were not empty
    persistent noted
    task = roost_dispatch('task');
    if builtin('isempty', task)
        return
    end
    expected = task.variables;
    complaint = 'parameter NAME before its first use. Have it leave NAME alone, or rename the parameter.';
    switch after
        case {'set', 'unchanged'}
            varargin = varargin(builtin('isfield', expected, builtin('regexprep', varargin, '\..*', '')));
            if builtin('isempty', varargin)
                return
            end
        case 'loaded'
            expected = noted;
            noted = [];
            complaint = 'argument NAME before its first use. Name the variables to load, or rename the argument.';
    end
    task.leave_app();
    present = evalin('caller', 'builtin(''who'')');
    switch after
        case 'cleared'
            for name = reshape(setdiff(fieldnames(expected), [present(:); varargin(:)]), 1, [])
                assignin('caller', name{1}, expected.(name{1}));
            end
            varargin = {};
        case 'note'
            noted = struct();
            for name = reshape(intersect(varargin, present), 1, [])
                noted.(name{1}) = evalin('caller', name{1});
            end
            varargin = {};
        case 'loaded'
            varargin = fieldnames(expected);
            varargin = reshape(varargin(~structfun(@isempty, expected)), 1, []);
    end
    for name = varargin
        fields = regexp(name{1}, '\w+', 'match');
        [is_given, given] = roost_field(expected, fields);
        if is_given && ~any(strcmp(fields{1}, present))
            assignin('caller', fields{1}, expected.(fields{1}));
        elseif is_given
            variables = struct(fields{1}, {evalin('caller', fields{1})});
            [is_there, found] = roost_field(variables, fields);
            if strcmp(after, 'set')
                variables = setfield(variables, fields{:}, roost_merged(found, given));
                assignin('caller', fields{1}, variables.(fields{1}));
            elseif ~is_there || ~isequaln(found, given)
                task.enter_app();
                error('roost:overwritten', 'This line overwrites the %s', strrep(complaint, 'NAME', name{1}));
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
