function [found, is_loose] = texts_in_use(units, is_own, has_top)
    % followed_names for the texts that matter here: those that name something in the current folder, the one above or
    % the home, and patterns. Reading takes time. So it begins with only those files of a toolbox that have a sign of
    % one, and the last answer is kept.
    persistent last
    [fit, has_any, as_ascii] = deal(@roost.internal.fit, @roost.internal.has_any, @roost.internal.as_ascii);
    literals = roost.internal.distinct(roost.internal.gathered(units, 'literals'));
    plain = as_ascii(literals);
    here = as_ascii(roost.internal.entries(pwd()));
    near = [roost.internal.entries([pwd() '/..']), roost.internal.entries(roost.internal.absolute('~'))];
    near = [here, as_ascii(near)];
    is_followed = ismember(regexprep(plain, '[/\\].*', ''), [near, regexprep(near, '\.mat$', '')]) | ...
        fit(literals, '^\*(\.[\w*]+)+$');
    is_sign = is_followed | fit(literals, '^(/\w|~(/|$)|\.\.([/\\]|$)|\.[/\\]|HOME$)');
    has_call = @(unit) ~isempty(regexp(unit.code, '(?<![\w.])(mfilename|pwd|dir|ls|glob|readdir|cd)\>', 'once')) || ...
        any(strcmp(unit.literals, '.')) && fit({unit.text}, '((?<![=~])=|fullfile *\() *[''"]\.[''"]');
    is_first = is_own | has_top | has_any(units, 'literals', literals(is_sign));
    is_first(~is_first) = cellfun(has_call, units(~is_first));

    % A name may also be joined from its beginning and its extension.
    extension_of = @(texts) regexp(texts, '\.\w+$', 'match', 'once');
    is_end = roost.internal.is_generic(literals) & ismember(extension_of(plain), setdiff(extension_of(here), {''}));
    is_start = cellfun(@(text) numel(text) > 1 && any(strncmp(here, text, numel(text))), plain);
    is_first(has_any(units, 'literals', literals(is_end)) & has_any(units, 'literals', literals(is_start))) = true;
    asked = {cellfun(@(unit) unit.text, units, 'UniformOutput', false), is_first, literals(is_followed), is_own};
    if isempty(last) || ~isequal(last.asked, asked)
        [found, is_loose] = roost.internal.followed_names(units, is_first, literals(is_followed), ~is_own);
        last = struct('asked', {asked}, 'found', found, 'is_loose', is_loose);
    end
    [found, is_loose] = deal(last.found, last.is_loose);
end
